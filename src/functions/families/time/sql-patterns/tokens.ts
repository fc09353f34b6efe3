// Reads a SQL:2016 pattern, as in CAST(x AS DATE FORMAT 'YYYY-MM-DD').

/** The spellings of each field, in lower case, with the most characters that each stands for. */
const SPELLINGS = {
  year: { yyyy: 4, yyy: 3, yy: 2, y: 1, rrrr: 4, rr: 2 },
  quarter: { q: 1 },
  month: { mm: 2, mon: 3, month: 9 },
  alignedWeekOfYear: { ww: 2 },
  alignedWeekOfMonth: { w: 1 },
  dayOfYear: { ddd: 3 },
  day: { dd: 2 },
  weekdayFromSunday: { d: 1 },
  isoYear: { iyyy: 4, iyy: 3, iy: 2, i: 1 },
  isoWeek: { iw: 2 },
  weekday: { id: 2, dy: 3, day: 9 },
  halfDay: { am: 2, pm: 2, 'a.m.': 4, 'p.m.': 4 },
  hourOfHalfDay: { hh: 2, hh12: 2 },
  hour: { hh24: 2 },
  minute: { mi: 2 },
  second: { ss: 2 },
  secondOfDay: { sssss: 5 },
  fraction: { ff: 9, ff1: 1, ff2: 2, ff3: 3, ff4: 4, ff5: 5, ff6: 6, ff7: 7, ff8: 8, ff9: 9 },
  zoneHour: { tzh: 2 },
  zoneMinute: { tzm: 2 },
} as const;

export type SqlField = keyof typeof SPELLINGS;

export interface FieldToken {
  readonly kind: 'field';
  readonly field: SqlField;
  /** As written; its case is that of the text that it prints. */
  readonly text: string;
  readonly width: number;
  readonly isName: boolean;
  /** After FM: with no zeros or blanks to fill its width. */
  readonly isBare: boolean;
}

export type Token = FieldToken | { readonly kind: 'separator' | 'literal'; readonly text: string };

export interface SqlPattern {
  readonly tokens: readonly Token[];
  /** With FX: widths and separators must be exactly the pattern's. */
  readonly isExact: boolean;
}

export const SEPARATORS = "[-:./;', ]+";
const LONGEST_PATTERN = 99;

const FIELDS = new Map(
  Object.entries(SPELLINGS).flatMap(([field, spellings]) =>
    Object.entries(spellings).map(([spelling, width]) => [spelling, { field: field as SqlField, width }] as const),
  ),
);
const ANY_FIELD = [...FIELDS.keys()]
  .sort((a, b) => b.length - a.length)
  .join('|')
  .replaceAll('.', '\\.');
const TOKEN = new RegExp(String.raw`(fm)?(${ANY_FIELD})|(${SEPARATORS})|"((?:\\"|[^"])*)"|fx|fm$|[tz]`, 'giy');

/** The pattern, or a sentence on what is wrong with it. */
export function readSqlPattern(pattern: string): SqlPattern | string {
  if (pattern.length > LONGEST_PATTERN) return 'The input format is too long';
  const tokens: Token[] = [];
  let [length, isExact] = [0, false];
  for (const [whole, bare, text = '', separator, quoted] of pattern.matchAll(TOKEN)) {
    length += whole.length;
    const meaning = FIELDS.get(text.toLowerCase());
    if (meaning) tokens.push({ kind: 'field', ...meaning, text, isName: /^(mon|dy|day)/i.test(text), isBare: !!bare });
    else if (separator !== undefined) tokens.push({ kind: 'separator', text: separator });
    else if (quoted !== undefined) tokens.push({ kind: 'literal', text: quoted.replaceAll('\\', '') });
    else if (whole.length === 1) tokens.push({ kind: 'literal', text: whole.toUpperCase() });
    else isExact ||= whole.toLowerCase() === 'fx';
  }
  return length < pattern.length
    ? `Bad date/time conversion pattern: ${pattern} (at index ${length})`
    : { tokens, isExact };
}

const fieldTokens = ({ tokens }: SqlPattern) => tokens.filter((token) => token.kind === 'field');

export function problemForPrinting(pattern: SqlPattern): string | undefined {
  const zone = fieldTokens(pattern).find(({ field }) => field.startsWith('zone'));
  return zone && `${zone.text.toUpperCase()} not a valid format for timestamp or date`;
}

export function problemForReading(pattern: SqlPattern): string | undefined {
  const tokens = fieldTokens(pattern);
  const find = (...fields: SqlField[]) => tokens.find(({ field }) => fields.includes(field));
  const illegal = find('quarter', 'weekdayFromSunday', 'alignedWeekOfYear', 'alignedWeekOfMonth');
  const repeated = tokens.find((token) => find(token.field) !== token);
  const [isGregorian, isIso] = [find('year', 'month', 'day', 'dayOfYear'), find('isoYear', 'isoWeek')];
  const problems: readonly (readonly [unknown, string])[] = [
    [illegal ?? (isGregorian && find('weekday')), `Illegal field: ${(illegal ?? find('weekday'))?.text}`],
    [isGregorian && isIso, 'Pattern cannot contain both ISO and Gregorian tokens'],
    [!find('year', 'isoYear'), 'Missing year token'],
    [
      isGregorian && !(find('month') && find('day')) && !find('dayOfYear'),
      'Missing day of year or (month of year + day of month) tokens',
    ],
    [isIso && !(find('isoWeek') && find('weekday')), 'Missing week of year (iw) or day of week (id) tokens'],
    [repeated, `Invalid duplication of format element: ${repeated?.text}`],
    [find('hour') && find('halfDay', 'hourOfHalfDay'), 'HH24 conflicts with HH12 and AM/PM'],
    [find('halfDay') && !find('hourOfHalfDay'), 'AM/PM provided but missing hour token'],
    [find('dayOfYear') && find('month', 'day'), 'Day of year provided with day or month token'],
    [
      find('secondOfDay') && find('hour', 'hourOfHalfDay', 'minute', 'second'),
      'Second of day token conflicts with other token(s)',
    ],
    [find('zoneMinute') && !find('zoneHour'), 'Time zone minute token provided without time zone hour token'],
  ];
  return problems.find(([applies]) => applies)?.[1];
}
