export interface TableName {
  readonly database: string;
  readonly name: string;
}

export const DEFAULT_DATABASE = 'default';

export const fullName = (table: TableName): string => `${table.database}.${table.name}`;

/** Quotes a name for HiveQL. */
export const quoteName = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

/**
 * Matches names as SHOW and the JDBC metadata calls do, ignoring case: `%`, `*` and `.*` are any run, `_` is any one
 * character, `|` separates alternatives, and a backslash makes the next character literal.
 */
export function nameMatcher(pattern: string | undefined): (name: string) => boolean {
  if (pattern === undefined) return () => true;
  const alternatives = pattern
    .toLowerCase()
    .split('|')
    .map((alternative) => alternative.trim().match(/\\.|\.\*|./gsu) ?? []);
  return (name) => alternatives.some((tokens) => matchesWildcards(tokens, [...name.toLowerCase()]));
}

// Not a regular expression: many wildcards in a row would make one backtrack for ever.
function matchesWildcards(tokens: readonly string[], characters: readonly string[]): boolean {
  let matchedUpTo = [true, ...characters.map(() => false)];
  for (const token of tokens) {
    const before = matchedUpTo;
    const first = before.indexOf(true);
    const literal = token.length > 1 ? token.replace(/^\\/, '') : token;
    matchedUpTo = ['%', '*', '.*'].includes(token)
      ? before.map((_, i) => first >= 0 && i >= first)
      : before.map((_, i) => before[i - 1] === true && (token === '_' || characters[i - 1] === literal));
  }
  return matchedUpTo.at(-1) === true;
}

/** A HiveQL string literal. */
export const quoteText = (text: string): string =>
  `'${text.replace(/['\\]/g, '\\$&').replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0').toUpperCase()}`)}'`;

/** Hive's escaping of a name that becomes one directory. */
export const escapePathName = (name: string): string =>
  name.replace(/[\p{Cc}"#%'*/:=?\\[\]^{]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code > 0x7f ? character : `%${code.toString(16).toUpperCase().padStart(2, '0')}`;
  });
