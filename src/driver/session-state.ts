import { macroFunction, type AnalyzedMacro } from '../compiler/analyzer/macros.js';
import { isReadOnlyUser } from '../core/settings/access.js';
import { changeSetting } from '../core/settings/changes.js';
import { settingError } from '../core/errors.js';
import { DEFAULT_DATABASE } from '../core/names.js';
import { isHiddenSetting, redactText } from '../core/settings/redaction.js';
import { canonicalKey, type Settings } from '../core/settings/settings.js';
import { systemProperty, VARIABLE } from '../core/settings/system-properties.js';
import { FunctionCatalog } from '../functions/catalog.js';
import { TemporaryTables } from './temporary-tables.js';

const MAX_SUBSTITUTION_DEPTH = 40;

/** The setting that a name such as `hiveconf:x` may stand for. */
export const keyOf = (name: string): string => canonicalKey(name.replace(/^(hiveconf|metaconf|system):/, ''));

/** What a statement needs of its session on another thread. */
export type SessionCopy = Pick<SessionState, 'original' | 'database' | 'settings' | 'variables' | 'preparedQueries'> & {
  readonly macros: ReadonlyMap<string, AnalyzedMacro>;
};

/** The query's text around each `?`, and the database that it was written in. */
interface PreparedQuery {
  readonly pieces: readonly string[];
  readonly database: string;
}

/** What statements of one session share. */
export class SessionState {
  /** Itself, unless this is another thread's copy. A change to a copy is lost. */
  readonly original: SessionState = this;
  database = DEFAULT_DATABASE;
  settings: Settings;
  /** By their full names: `hivevar:x` or `system:x`. */
  readonly variables = new Map<string, string>();

  readonly functions = new FunctionCatalog();
  readonly preparedQueries = new Map<string, PreparedQuery>();
  /** What ADD JAR, ADD FILE and ADD ARCHIVE named, by type. Nothing is loaded. */
  readonly resources = new Map<string, readonly string[]>();
  private readonly macros = new Map<string, AnalyzedMacro>();

  /** `strictDescribe` is for clients that fail on a section of DESCRIBE that Hive 2 did not have. */
  constructor(
    readonly user: string,
    readonly serverSettings: Settings,
    readonly strictDescribe = false,
    readonly temporaryTables = new TemporaryTables(),
  ) {
    this.settings = serverSettings;
  }

  static of({ macros, ...copied }: SessionCopy): SessionState {
    const { user, serverSettings, strictDescribe, temporaryTables } = copied.original;
    const state = new SessionState(user, serverSettings, strictDescribe, temporaryTables);
    for (const [name, macro] of macros) state.defineMacro(name, macro);
    return Object.assign(state, copied);
  }

  copy(): SessionCopy {
    const { original, database, settings, variables, preparedQueries, macros } = this;
    return { original, database, settings, variables, preparedQueries, macros };
  }

  prepare(name: string, query: PreparedQuery): void {
    this.preparedQueries.set(name, query);
  }

  defineMacro(name: string, macro: AnalyzedMacro): void {
    this.macros.set(name, macro);
    this.functions.define(name, macroFunction(name, macro));
  }

  dropMacro(name: string): void {
    this.macros.delete(name);
    this.functions.drop(name);
  }

  get isReadOnly(): boolean {
    return isReadOnlyUser(this.serverSettings, this.user);
  }

  set(name: string, value: string, warn?: (message: string) => void): void {
    if (name.startsWith('env:')) throw settingError('env:* variables can not be set.');
    if (/^(hivevar|system):/.test(name)) this.variables.set(name, value);
    else this.settings = changeSetting(this.settings, keyOf(name), value, warn);
  }

  /** Secrets too, which the caller must not show. */
  lookup(name: string): string | undefined {
    if (name.startsWith('hivevar:')) return this.variables.get(name);
    if (name.startsWith('env:')) return this.isExposed(name) ? process.env[name.slice('env:'.length)] : undefined;
    const key = keyOf(name);
    // What Java would have as a property, from -Dkey=value, is among the server's settings.
    if (name.startsWith('system:'))
      return this.variables.get(name) ?? this.serverSettings.changed.get(key) ?? systemProperty(key);
    // To Hadoop, a bare name in a setting's value is a system property or another setting.
    return this.settings.lookup(key)?.replace(VARIABLE, (whole, inner: string) => {
      if (this.variables.has(`system:${inner}`) || systemProperty(inner)) return `\${system:${inner}}`;
      return inner === key || this.settings.lookup(inner) === undefined ? whole : `\${hiveconf:${inner}}`;
    });
  }

  private isExposed(name: string): boolean {
    return this.serverSettings.list('skep.exposed.environment').some((variable) => name === `env:${variable}`);
  }

  /** Replaces each `${name}` that has a value. */
  substitute(statement: string): string {
    if (!this.settings.flag('hive.variable.substitute')) return statement;
    const limit = this.settings.number('hive.server2.thrift.max.message.size');
    let text = statement;
    for (let depth = 0; depth < MAX_SUBSTITUTION_DEPTH && text.length <= limit; depth++) {
      const replaced = text.replace(VARIABLE, (whole, name: string) => this.substitutionFor(name) ?? whole);
      if (replaced === text) return text;
      text = replaced;
    }
    throw settingError(
      `Variable substitution depth too large: a variable in '${redactText(statement).slice(0, 200)}' refers to itself`,
    );
  }

  /** A session may use the secrets that it brought, but not the server's. */
  private substitutionFor(name: string): string | undefined {
    if (!name.includes(':')) return this.variables.get(`hivevar:${name}`);
    const key = keyOf(name);
    const configured = this.serverSettings.changed.get(key);
    if (configured && (isHiddenSetting(this.serverSettings, key) || redactText(configured) !== configured))
      throw settingError(`${key} is a hidden config, and cannot be substituted.`);
    return this.lookup(name);
  }
}
