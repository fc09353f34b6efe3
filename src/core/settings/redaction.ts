// Keeps secrets out of what is shown and logged. A secret is known by its key, or by its place in a URL.
import { isKeyListed } from './access.js';
import { definitionOf, type Settings } from './settings.js';

export const REDACTED = '***';

const SECRET_NAME =
  /(?:pass(?:word|wd|phrase)\d?|pwd|secret|token|credentials?|authorization|signature|(?:secret|access|account|api|private|encryption|session)[._-]?key|\.pass)$|account\.key\.|^fs\.azure\.sas\./i;

/** For a setting, a variable, a property or a URL's parameter. */
export const isSecretKey = (key: string): boolean =>
  SECRET_NAME.test(key) || definitionOf(key.replace(/^hiveconf:/, ''))?.secret === true;

export const isHiddenSetting = (settings: Settings, key: string): boolean =>
  isSecretKey(key) || isKeyListed(settings, 'hive.conf.hidden.list', key);

type Span = readonly [start: number, end: number];

const LEADING_BLANKS = /\s+|--.*|\/\*[^]*?\*\//y;
const SET_COMMAND = /set(?:\s|--.*\n)+([^=\s]+)(?:\s|--.*\n)*=\s*/iy;
const URL_PASSWORD = /:\/\/[^\s:/@'"]*:([^\s/'"]+)@/dg;
// A key, perhaps in quotes, and what joins it to its value: `'k'='v'`, `k => 'v'`, `"k": "v"`, `;k=v`.
const KEY = /(?<![\w.-])([\w.-]{3,200})['"`]?\s*(?:=>?|:)\s*/g;
const BARE_VALUE = /\{[^}]*\}|[^\s;&'"]*/y;

function lengthAt(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0].length ?? 0;
}

/** The value of SET has no quotes: it is the rest of the statement. */
function secretOfSet(text: string): Span | undefined {
  let offset = 0;
  for (let blank; (blank = lengthAt(LEADING_BLANKS, text, offset)) > 0;) offset += blank;
  SET_COMMAND.lastIndex = offset;
  const key = SET_COMMAND.exec(text)?.[1];
  return key !== undefined && isSecretKey(key) ? [SET_COMMAND.lastIndex, text.trimEnd().length] : undefined;
}

/** A quote that is never closed, as in text that was cut short, runs to the end. */
function valueAt(text: string, start: number): Span {
  const quote = text.charAt(start);
  if (quote !== "'" && quote !== '"') return [start, start + lengthAt(BARE_VALUE, text, start)];
  let end = start + 1;
  while (end < text.length && text[end] !== quote) end += text[end] === '\\' ? 2 : 1;
  return [start + 1, Math.min(end, text.length)];
}

function secretSpans(text: string): Span[] {
  // Every statement and log line passes here, and most have nothing that joins a key to a value.
  if (!/[=:]/.test(text)) return [];
  const whole = secretOfSet(text);
  if (whole) return [whole];
  const passwords = text.includes('://') ? [...text.matchAll(URL_PASSWORD)] : [];
  const spans: Span[] = passwords.flatMap(({ indices }) => (indices?.[1] ? [indices[1]] : []));
  let covered = 0;
  for (const { 0: joined, 1: key = '', index } of text.matchAll(KEY)) {
    if (index < covered) continue;
    const isQuoted = /['"]/.test(text.charAt(index + joined.length));
    // Without quotes it must look like a connection string: in `a.token = b.token` there is no secret.
    const isParameter = joined === `${key}=` && (/[;?&]/.test(text.charAt(index - 1)) || /password$/i.test(key));
    if (!(isQuoted || isParameter) || !isSecretKey(key)) continue;
    const span = valueAt(text, index + joined.length);
    spans.push(span);
    covered = span[1];
  }
  return spans.filter(([start, end]) => end > start).sort(([a], [b]) => a - b);
}

/** The secrets that stand in a statement, a URL or a message. */
export const secretsIn = (text: string): string[] => secretSpans(text).map((span) => text.slice(...span));

/** The secrets among the values of settings or properties. */
export const secretsAmong = (values: Iterable<readonly [string, string]>): string[] =>
  [...values].flatMap(([key, value]) => (isSecretKey(key) ? [value] : secretsIn(value)));

/** Replacing something shorter would garble messages, and show the secret by the gaps. */
const MIN_KNOWN_LENGTH = 4;

/** A statement, a URL or a message without its secrets. Those that are `known` go wherever they stand. */
export function redactText(text: string, known: readonly string[] = []): string {
  let [shown, offset] = ['', 0];
  for (const [start, end] of secretSpans(text)) {
    if (start >= offset) shown += text.slice(offset, start) + REDACTED;
    offset = Math.max(offset, end);
  }
  return known
    .filter((secret) => secret.length >= MIN_KNOWN_LENGTH)
    .sort((a, b) => b.length - a.length)
    .reduce((all, secret) => all.replaceAll(secret, REDACTED), shown + text.slice(offset));
}

export const redactValue = (key: string, value: string): string => (isSecretKey(key) ? REDACTED : redactText(value));

export const redactProperties = (properties: Iterable<readonly [string, string]>): Map<string, string> =>
  new Map([...properties].map(([key, value]) => [key, redactValue(key, value)]));
