// Settings from, in rising precedence: the image's variables, the site files, Java's options, --hiveconf, and the other flags.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { StartupError } from '../core/errors.js';
import { canonicalKey, refusalProblem, settingProblem, Settings } from '../core/settings/settings.js';
import { systemProperty, VARIABLE } from '../core/settings/system-properties.js';
import { isUnusedDerby } from './former-hive.js';
import { readSiteFile } from './site-files.js';

export type Assignment = readonly [key: string, value: string];

/** `source` is the file or variable that it stands in; absent for the command line. */
type Given = readonly [key: string, value: string, source?: string];

const SITE_FILES = ['core', 'mapred', 'hive', 'hivemetastore', 'metastore', 'hiveserver2'].map(
  (name) => `${name}-site.xml`,
);
/** The settings that the apache/hive image takes from its environment, by their variables. */
const IMAGE_VARIABLES = new Map([
  ['DB_DRIVER', 'hive.metastore.db.type'],
  ['DEFAULT_FS', 'fs.defaultFS'],
  ['HIVE_WAREHOUSE_PATH', 'hive.metastore.warehouse.dir'],
  ['S3_ENDPOINT_URL', 'fs.s3a.endpoint'],
]);
const MAX_EXPANSION_DEPTH = 20;
const JDO_URL = 'javax.jdo.option.ConnectionURL';
const ZONE = 'hive.local.time.zone';

/** True in the image too. Elsewhere Hadoop's variables, and names such as DB_DRIVER, are there for other programs. */
const hasHiveConfiguration = () => Boolean(process.env.HIVE_CONF_DIR || process.env.HIVE_CUSTOM_CONF_DIR);

/** In rising precedence. */
export function configurationDirectories(): string[] {
  const { HADOOP_CONF_DIR: hadoop, HIVE_CONF_DIR: hive, HIVE_CUSTOM_CONF_DIR: custom } = process.env;
  const directories = hasHiveConfiguration() ? [hadoop, hive, custom] : [path.join(import.meta.dirname, '../../conf')];
  return directories.flatMap((directory) => (directory ? path.resolve(directory) : []));
}

/** As on Java's class path, one file of each name counts. */
export const configurationFile = (name: string): string | undefined =>
  configurationDirectories()
    .map((directory) => path.join(directory, name))
    .findLast((file) => existsSync(file));

export const dataDirectoryOf = (flag: string | undefined): string =>
  path.resolve(flag ?? (process.env.SKEP_DATA_DIR || 'skep-data'));

export function parseAssignment(text: string): Assignment {
  const equals = text.indexOf('=');
  if (equals < 1) throw new StartupError(`A setting is given as KEY=VALUE, not as '${text}'.`);
  return [text.slice(0, equals), text.slice(equals + 1)];
}

function fromImageVariables(): Given[] {
  if (!hasHiveConfiguration()) return [];
  return Object.entries(process.env).flatMap(([name, value]): Given[] => {
    // Other images of Hive spell any key as in CORE_CONF_fs_defaultFS.
    const spelled = /^(?:CORE|HIVE_SITE)_CONF_(.+)/
      .exec(name)?.[1]
      ?.replace(/_{1,3}/g, ({ length }) => '._-'.charAt(length - 1));
    const key = IMAGE_VARIABLES.get(name) ?? spelled;
    return key && value ? [[key, value, `$${name}`]] : [];
  });
}

function fromSiteFiles(): Given[] {
  const files = SITE_FILES.flatMap((name) => configurationFile(name) ?? []);
  const finals = new Set<string>();
  return files.flatMap(readSiteFile).flatMap(({ name, value, file, isFinal }): Given[] => {
    // To Hadoop an empty value is none, and copies of Hive's template have many.
    if (finals.has(name) || (value === '' && !name.startsWith('skep.'))) return [];
    if (isFinal) finals.add(name);
    return [[name, value, file]];
  });
}

const fromJavaOptions = (): Given[] =>
  [...(hasHiveConfiguration() ? ['HADOOP_OPTS', 'HADOOP_CLIENT_OPTS'] : []), 'HIVE_OPTS', 'SERVICE_OPTS'].flatMap(
    (name) =>
      [...(process.env[name] ?? '').matchAll(/(?:^|\s)["']?(?:-D|--?hiveconf[\s=]+)([^\s=]+)=(\S*)/g)].map(
        ([, key = '', value = '']): Given => [key, value.replace(/^["']|["']$/g, ''), `$${name}`],
      ),
  );

/** Replaces the variables of Hadoop and of Hive: `${key}`, `${system:key}`, `${env.NAME:-default}` and so on. */
function expand(value: string, given: ReadonlyMap<string, Given>, depth = 0): string {
  if (depth === MAX_EXPANSION_DEPTH) throw new StartupError(`The value '${value}' of a setting refers to itself.`);
  return value.replace(VARIABLE, (whole, name: string) => {
    const [, variable, otherwise] = /^env[.:](\w+)(?::?-(.*))?$/.exec(name) ?? [];
    if (variable) return process.env[variable] || (otherwise ?? whole);
    const key = name.replace(/^(system|hiveconf):/, '');
    const found = given.get(canonicalKey(key))?.[1] ?? systemProperty(key) ?? new Settings().lookup(key);
    return found === undefined ? whole : expand(found, given, depth + 1);
  });
}

function gather(overrides: readonly Assignment[]): Map<string, Given> {
  const all: Given[] = [...fromImageVariables(), ...fromSiteFiles(), ...fromJavaOptions(), ...overrides];
  return new Map(all.map((each) => [canonicalKey(each[0]), each]));
}

const valuesOf = (given: ReadonlyMap<string, Given>) =>
  new Map([...given].map(([key, [, value]]) => [key, expand(value, given)]));

/** Unchecked, for commands that open no catalog. The configuration may be that of a Hive which they only connect to. */
export const readSettings = (): Settings => new Settings(valuesOf(gather([])));

export function loadSettings(overrides: readonly Assignment[]): Settings {
  const given = gather(overrides);
  const values = valuesOf(given);
  if (isUnusedDerby(values.get(JDO_URL) ?? '', configurationDirectories())) values.set(JDO_URL, '');
  const jvmZone = values.get('user.timezone');
  if (jvmZone && (values.get(ZONE) ?? 'LOCAL').toUpperCase() === 'LOCAL') values.set(ZONE, jvmZone);
  const settings = new Settings(values);
  const problems = [...values].flatMap(([key, value]) => {
    const [spelled = key, , source] = given.get(key) ?? [];
    const problem = refusalProblem(key, value, settings) ?? settingProblem(key, value);
    const place = `${source ? ` in ${source}` : ''}${spelled === key ? '' : ` as ${spelled}`}`;
    return problem ? problem + (place && ` It is set${place}.`) : [];
  });
  if (problems.length > 0) throw new StartupError(problems.join('\n'));
  return settings;
}
