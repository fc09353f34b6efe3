// Between text and its bytes. `core/data/stray-bytes.ts` says how text holds those that are not UTF-8.
import { ESCAPE_PATTERN, escaped, MARK, unescaped } from '../../core/data/stray-bytes.js';
import { hostFunction } from '../host.js';
import { bind, sql, text, type Sql } from '../sql.js';

const decodeEscaping = (bytes: Buffer) => escaped(bytes).toString();
const encodeUnescaping = (given: string) => unescaped(Buffer.from(given));

const decodeInHost = hostFunction({
  name: 'decode_utf8',
  takes: ['binary'],
  returns: 'text',
  run: (bytes) => decodeEscaping(Buffer.from(bytes)),
});

const encodeInHost = hostFunction({ name: 'encode_utf8', takes: ['text'], returns: 'binary', run: encodeUnescaping });

export const isEscaped = (value: Sql) => sql`contains(${value}, ${text(MARK)})`;

export const decodeUtf8 = (value: Sql): Sql =>
  bind(value, (bytes) => {
    const decoded = sql`decode(${bytes}, 'replace')`;
    return sql`CASE WHEN encode(${decoded}) = ${bytes} THEN ${decoded} ELSE ${decodeInHost(bytes)} END`;
  });

export const encodeUtf8 = (value: Sql): Sql =>
  bind(value, (given) => sql`CASE WHEN ${isEscaped(given)} THEN ${encodeInHost(given)} ELSE encode(${given}) END`);

/** The text as Java has it, with U+FFFD for stray bytes. */
export const replaceStrayBytes = (value: Sql): Sql =>
  bind(value, (given) => {
    const replaced = sql`regexp_replace(${given}, ${text(`(?s)${ESCAPE_PATTERN}`)}, '\1', 'g')`;
    return sql`CASE WHEN ${isEscaped(given)} THEN ${replaced} ELSE ${given} END`;
  });

function unlessAscii(name: string, run: (given: string) => string): (value: Sql) => Sql {
  const inHost = hostFunction({ name, takes: ['text'], returns: 'text', run });
  return (value) =>
    bind(value, (given) => sql`CASE WHEN strlen(${given}) = length(${given}) THEN ${given} ELSE ${inHost(given)} END`);
}

/** Text with a character for each of its bytes, as ISO-8859-1 would read them. */
export const toBytewise = unlessAscii('to_bytewise', (plain) => encodeUnescaping(plain).toString('latin1'));

export const fromBytewise = unlessAscii('decode_bytewise', (bytes) => decodeEscaping(Buffer.from(bytes, 'latin1')));

/** Whether the SQL makes text of bytes, and so may make escapes. */
export const decodesBytes = ({ traits }: Sql): boolean =>
  traits.hosts.some(({ name }) => /^decode_(utf8|bytewise)$/.test(name));
