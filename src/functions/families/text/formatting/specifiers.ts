// Parses a format of Java's Formatter.
import { checkResultLength } from '../work-limit.js';

export interface Specifier {
  readonly source: string;
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  /** In lower case. */
  readonly conversion: string;
  readonly isUpperCase: boolean;
  /** The position of its argument, from 0. Undefined for `%%` and `%n`. */
  readonly argument: number | undefined;
}

/** Plain text and specifiers, in their order. */
export type Format = readonly (string | Specifier)[];

const PIECE = /[^%]+|%(?:(\d+)\$)?([-#+ 0,(<]{0,8})([1-9]\d*)?(?:\.(\d+))?([a-zA-Z%]?)/g;

/** The flags that each conversion takes; a point stands for a precision. */
const OPTIONS: Readonly<Record<string, string>> = {
  ...{ b: '-.', h: '-.', s: '-.', c: '-', '%': '-', n: '' },
  ...{ d: '-+ 0,(', o: '-#0', x: '-#0', e: '-#+ 0(.', f: '-#+ 0,(.', g: '-+ 0,(.', a: '-#+ 0.' },
};

export function fail({ source }: Specifier, reason: string): never {
  throw new Error(`The format ${source} of printf ${reason}`);
}

function check(specifier: Specifier): void {
  const { source, flags, width, precision, conversion } = specifier;
  if (conversion === 't') fail(specifier, 'is not supported. Use date_format.');
  const allowed = /[DOFN]$/.test(source) ? undefined : OPTIONS[conversion];
  if (allowed === undefined) fail(specifier, 'has an unknown conversion');
  const given = [...flags, ...(precision === undefined ? '' : '.')];
  const clashes = ['-0', '+ '].some((pair) => [...pair].every((flag) => flags.includes(flag)));
  if (clashes || given.some((option, i) => !allowed.includes(option) || given.indexOf(option) < i)) {
    fail(specifier, 'has flags or a precision that do not go with it');
  }
  if (/[-0]/.test(flags) && width === 0) fail(specifier, 'needs a width');
  checkResultLength('printf', Math.max(width, precision ?? 0));
}

/** Throws for a specifier that Java refuses. */
export function parseFormat(format: string): Format {
  let next = 0;
  let last = -1;
  return [...format.matchAll(PIECE)].map(([source, index, flags = '', width, precision, letter]) => {
    if (letter === undefined) return source;
    const takesArgument = letter !== 'n' && letter !== '%';
    if (takesArgument && !flags.includes('<')) last = Number(index) > 0 ? Number(index) - 1 : next++;
    const specifier: Specifier = {
      source,
      flags: flags.replace('<', ''),
      width: Number(width ?? 0),
      precision: precision === undefined ? undefined : Number(precision),
      conversion: letter.toLowerCase(),
      isUpperCase: letter !== letter.toLowerCase(),
      argument: takesArgument ? last : undefined,
    };
    check(specifier);
    return specifier;
  });
}
