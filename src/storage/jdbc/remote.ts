// The contract between the handler and each kind of database.
import type { SecureVersion } from 'node:tls';
import { decimal, MAX_DECIMAL_PRECISION, STRING, type HiveType } from '../../core/data/types.js';

/** A cell as its driver gives it: text wherever a JavaScript type would lose something. */
export type Cell = string | number | bigint | boolean | Uint8Array | null;

/** What a column's values are, as far as comparing them goes. */
export type Domain =
  | { readonly kind: 'integer'; readonly max: bigint }
  /** Without `scale`, each value has its own. With `hidesDigits`, the database compares more digits than it sends. */
  | { readonly kind: 'decimal'; readonly scale?: number; readonly hidesDigits?: boolean }
  /** `length` is the most characters that a value can have. A `padded` one is filled up to it with blanks. */
  | { readonly kind: 'text'; readonly length: number; readonly padded?: boolean }
  | { readonly kind: 'boolean' | 'float' | 'double' | 'date' | 'timestamp' }
  /** As in SQLite, where each value has a type of its own. */
  | { readonly kind: 'dynamic' }
  /** Values that the database compares in some way of its own. */
  | { readonly kind: 'other' };

export interface RemoteColumn {
  readonly name: string;
  readonly domain: Domain;
  /** The type for a table that is created without columns. */
  readonly suggested: HiveType;
  /** Set when the database's type does not bound the values, so that `suggested` may not hold them. */
  readonly isOpen?: boolean;
  /** For a column whose plain cells would not give the right values of the declared type. */
  readonly fetchAs?: (declared: HiveType) => Fetch;
}

export interface Fetch {
  /** What to select in place of the column. */
  readonly select?: (column: string) => string;
  readonly decode?: (cell: NonNullable<Cell>) => NonNullable<Cell>;
}

/** Gives the next rows of a query, and none at its end. */
export type RowReader = () => Promise<Cell[][]>;

/** It serves one call at a time. */
export interface RemoteConnection {
  /** The first call. From then on the connection is read-only, and its time zone is UTC. */
  prepare(): Promise<void>;
  /** `select` gives no rows. */
  columns(select: string): Promise<RemoteColumn[]>;
  read(select: string, batchRows: number): RowReader;
  /** Ends the connection, and the query that the database may be running for it. Never rejects. */
  close(): Promise<void>;
}

/** From the weakest. */
export const TLS_MODES = ['disable', 'prefer', 'require', 'verify-ca', 'verify-full'] as const;

export type TlsMode = (typeof TLS_MODES)[number];

export interface TlsPolicy {
  readonly mode: TlsMode;
  /** The local path of the certificates to trust, in place of the system's. */
  readonly trusted: string | undefined;
  /** From the oldest. */
  readonly versions: readonly SecureVersion[];
}

export interface ServerAddress {
  readonly host: string;
  readonly port: number;
  readonly database: string;
  readonly user: string;
  readonly password: string;
  readonly tls: TlsPolicy;
  /** Whether, without TLS, MySQL may be asked for the key to encrypt the password with. */
  readonly fetchesPublicKey: boolean;
  /** Whether a login to PostgreSQL is tied to its TLS session, if the server can do that. */
  readonly bindsChannel: boolean;
  /** PostgreSQL's search path. */
  readonly schemas?: string | undefined;
}

/** How a database spells what is pushed to it. */
export interface Dialect {
  quoteName(name: string): string;
  quoteText(text: string): string;
  /** The column as an operand that compares with `bytewiseText` by its UTF-8 bytes, whatever its collation. */
  bytewise(column: string): string;
  bytewiseText(text: string): string;
  /** Whether comparing a column with this text under the column's own collation cannot fail. */
  suitsEveryCollation(text: string): boolean;
  /** A literal for Hive's text of a value, if the database has an exact one. */
  literal(kind: 'float' | 'double' | 'date' | 'timestamp', text: string): string | undefined;
}

export const doubleQuoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** Of a decimal whose database gives it no scale. */
export const USUAL_SCALE = 18;

export const integerDomain = (bits: number, isUnsigned = false): Domain => ({
  kind: 'integer',
  max: (1n << BigInt(isUnsigned ? bits : bits - 1)) - 1n,
});

/** Text keeps the digits that Hive's decimals have no room for. */
export const decimalOrText = (precision: number, scale: number): HiveType =>
  precision <= MAX_DECIMAL_PRECISION && scale <= precision ? decimal(precision, scale) : STRING;
