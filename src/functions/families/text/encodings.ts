import { gunzipSync } from 'node:zlib';
import { Charset, isUtf8Charset } from '../../../core/data/charsets.js';
import { BIGINT, BINARY, DOUBLE, INT, SMALLINT, STRING, type HiveType } from '../../../core/data/types.js';
import { messageOf } from '../../../core/errors.js';
import type { Expr } from '../../../spi/expr.js';
import { scalarFunction, type Arguments, type CallSite } from '../../definition.js';
import { lowerCast } from '../../duckdb/cast.js';
import { encodeUtf8 } from '../../duckdb/utf8.js';
import { hostFunction, NEVER_QUICK } from '../../host.js';
import { oneOf, onlyText } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, sql, text, type Operand, type Sql } from '../../sql.js';
import { memoize } from '../memoize.js';
import { asInteger, bytesOf, ifUtf8, isAscii, onlyBinary, stringOrBinary } from './shared.js';
import { MAX_RESULT_LENGTH } from './work-limit.js';

/** With its sign. */
const firstByte = (bytes: Sql) => sql`CAST(CAST(array_slice(${bytes}, 1, 1) AS BIT) AS TINYINT)`;

const charsetNamed = memoize((name: string): Charset => {
  const charset = Charset.find(name);
  if (!charset) throw new Error(`There is no character set named ${name}`);
  return charset;
});

const hostEncode = hostFunction({
  name: 'encode',
  takes: ['text', 'text', 'boolean'],
  returns: 'binary',
  run(plain, name, isStrict) {
    const charset = charsetNamed(name);
    if (isStrict && charset.missingFrom(plain)) throw new Error(`The text has a character that ${name} lacks`);
    return charset.encoder()(plain);
  },
});
const hostDecode = hostFunction({
  name: 'decode',
  takes: ['binary', 'text', 'boolean'],
  returns: 'text',
  run(given, name, isStrict) {
    const [charset, bytes] = [charsetNamed(name), Buffer.from(given)];
    const decoded = charset.decode(bytes);
    if (isStrict && !charset.isValid(bytes, decoded)) throw new Error(`The bytes are not valid ${name}`);
    return decoded;
  },
});

/** Hive fails on what it cannot convert only when the character set is a constant. */
const isStrict = (charset: Operand) => (charset.constant === undefined ? sql`false` : sql`true`);

const namesUtf8 = ({ constant }: Operand) => typeof constant === 'string' && isUtf8Charset(constant);

const ASCII = Buffer.from(Array.from({ length: 128 }, (_, code) => code));

function extendsAscii({ constant }: Operand): boolean {
  const charset = typeof constant === 'string' ? Charset.find(constant) : undefined;
  return charset?.decode(ASCII) === ASCII.toString() && charset.encoder()(ASCII.toString()).equals(ASCII);
}

const checkingCharset =
  (returns: HiveType) =>
  ([, charset]: Arguments<Expr>, site: CallSite) => {
    const name = charset.kind === 'literal' ? charset.value : null;
    const isUnknown = typeof name === 'string' && !isUtf8Charset(name) && !Charset.find(name);
    return isUnknown ? site.fail(`there is no character set named ${name}`) : returns;
  };

function gunzip(base64: string): Buffer {
  try {
    return gunzipSync(Buffer.from(base64, 'base64'), { maxOutputLength: MAX_RESULT_LENGTH });
  } catch (error) {
    throw new Error(`Cannot deserialize the message: ${messageOf(error)}`, { cause: error });
  }
}

const PLAIN_FORMAT = 'json-0.2';

const hostDeserialize = hostFunction({
  name: 'deserialize',
  takes: ['text', 'text'],
  returns: 'text',
  quickUpTo: NEVER_QUICK,
  run(message, format) {
    if (format === PLAIN_FORMAT) return message;
    if (!['gzip', 'gzip(json-2.0)'].includes(format)) throw new Error(`There is no message format named ${format}`);
    return gunzip(message).toString();
  },
});

const NOT_BASE64 = String.raw`(?s)=.*|[^\w+/-]`;

export const encodings = [
  scalarFunction({
    names: ['ascii'],
    usage: 'str',
    description: 'The first byte of `str`, from -128 to 127; 0 for the empty string.',
    takes: [STRING],
    returns: INT,
    readsBytes: true,
    duckdb: ([value]) => asInteger(firstByte(encodeUtf8(sql`${value} || chr(0)`))),
    spark: ([value]) => sql`CAST(CAST(CAST(conv('0' || left(hex(${value}), 2), 16, 10) AS INT) AS TINYINT) AS INT)`,
  }),
  scalarFunction({
    names: ['chr'],
    usage: 'n',
    description: 'The character with the code `n % 256`; the empty string for a negative `n`.',
    takes: [oneOf(BIGINT, DOUBLE)],
    returns: STRING,
    duckdb: ([code], { settings }) =>
      bind(
        lowerCast(code, SMALLINT, settings),
        (short) => sql`CASE WHEN ${code} < 0 OR ${short} < 0 THEN '' ELSE chr(${short} % 256) END`,
      ),
    spark: ([code]) => sql`CASE WHEN ${code} < 0 THEN '' ELSE chr(CAST(${code} AS SMALLINT)) END`,
  }),
  scalarFunction({
    names: ['hex'],
    usage: 'integer | str | binary',
    description: 'An integer, or each byte of a string or a binary value, in hexadecimal.',
    takes: [oneOf(BIGINT, stringOrBinary)],
    returns: STRING,
    readsBytes: true,
    duckdb: ([value]) => sql`hex(${value.type.kind === 'bigint' ? value : bytesOf(value)})`,
    spark: spark.same('hex'),
  }),
  scalarFunction({
    names: ['unhex'],
    usage: 'str',
    description: 'The bytes that pairs of hexadecimal digits stand for; NULL when `str` has another character.',
    takes: [STRING],
    returns: BINARY,
    duckdb: ([digits]) => sql`CASE WHEN regexp_full_match(${digits}, '[0-9a-fA-F]*') THEN unhex(${digits}) END`,
    spark: spark.same('unhex'),
  }),
  scalarFunction({
    names: ['base64'],
    usage: 'binary',
    description: 'The bytes in Base64.',
    takes: [onlyBinary],
    returns: STRING,
    duckdb: ([bytes]) => sql`to_base64(${bytes})`,
    spark: spark.same('base64'),
  }),
  scalarFunction({
    names: ['unbase64'],
    usage: 'str',
    description: 'The bytes that Base64 text stands for, in either alphabet. Other characters are skipped.',
    takes: [STRING],
    returns: BINARY,
    duckdb([value]) {
      const cleaned = bind(
        sql`translate(regexp_replace(${value}, ${text(NOT_BASE64)}, '', 'g'), '-_', '+/')`,
        (digits) => {
          const count = sql`strlen(${digits})`;
          return sql`CASE ${count} % 4 WHEN 1 THEN left(${digits}, -1) ELSE ${digits} || repeat('=', 3 - (${count} + 3) % 4) END`;
        },
      );
      const isClean = sql`strlen(${value}) % 4 = 0 AND regexp_full_match(${value}, '[A-Za-z0-9+/]*={0,2}')`;
      return sql`from_base64(CASE WHEN ${isClean} THEN ${value} ELSE ${cleaned} END)`;
    },
    spark: ([value]) =>
      spark.bind(
        sql`translate(regexp_replace(${value}, ${spark.text(NOT_BASE64)}, ''), '-_', '+/')`,
        (digits) => sql`unbase64(left(${digits}, length(${digits}) - CAST(length(${digits}) % 4 = 1 AS INT)))`,
      ),
  }),
  scalarFunction({
    names: ['encode'],
    usage: 'str, charset',
    description: 'The bytes of `str` in a character set such as `UTF-8`, `UTF-16`, `ISO-8859-1` or `GBK`.',
    takes: [onlyText, onlyText],
    returns: checkingCharset(BINARY),
    duckdb([value, charset]) {
      if (namesUtf8(charset)) return sql`encode(${value})`;
      const inHost = hostEncode(value, charset, isStrict(charset));
      return extendsAscii(charset) ? sql`CASE WHEN ${isAscii(value)} THEN encode(${value}) ELSE ${inHost} END` : inHost;
    },
    spark: ([value, charset]) => (namesUtf8(charset) ? spark.nativeCast(value, BINARY) : undefined),
  }),
  scalarFunction({
    names: ['decode'],
    usage: 'binary, charset',
    description: 'The string that the bytes stand for in a character set.',
    takes: [onlyBinary, onlyText],
    returns: checkingCharset(STRING),
    duckdb([bytes, charset]) {
      const inHost = hostDecode(bytes, charset, isStrict(charset));
      if (namesUtf8(charset)) return sql`coalesce(try(decode(${bytes})), ${inHost})`;
      const ifAscii = (decoded: Sql) => sql`CASE WHEN ${isAscii(decoded)} THEN ${decoded} END`;
      return extendsAscii(charset) ? ifUtf8(bytes, ifAscii, inHost) : inHost;
    },
    spark: ([bytes, charset]) => (namesUtf8(charset) ? sql`validate_utf8(CAST(${bytes} AS STRING))` : undefined),
  }),
  scalarFunction({
    names: ['deserialize'],
    usage: 'message, format',
    description: "The text of a message from Hive's metastore, in the format `json-0.2`, `gzip` or `gzip(json-2.0)`.",
    takes: [onlyText, onlyText],
    returns: STRING,
    duckdb: ([message, format]) => (format.constant === PLAIN_FORMAT ? message : hostDeserialize(message, format)),
  }),
];
