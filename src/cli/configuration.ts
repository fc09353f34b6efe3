// Settings from, in rising precedence: hive-site.xml, SERVICE_OPTS, --hiveconf, and the other flags.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { StartupError } from '../core/errors.js';
import { settingProblem, Settings } from '../core/settings/settings.js';

export type Assignment = readonly [key: string, value: string];

/** The first two are the variables of Hive's Docker image and of Hive itself. */
export const configurationDirectory = (): string =>
  path.resolve(
    process.env.HIVE_CUSTOM_CONF_DIR || process.env.HIVE_CONF_DIR || path.join(import.meta.dirname, '../../conf'),
  );

export const dataDirectoryOf = (flag: string | undefined): string =>
  path.resolve(flag ?? (process.env.SKEP_DATA_DIR || 'skep-data'));

function readSiteFile(file: string): Assignment[] {
  if (!existsSync(file)) return [];
  const xml = readFileSync(file, 'utf8');
  const verdict = XMLValidator.validate(xml);
  if (verdict !== true)
    throw new StartupError(`${file} is not valid XML at line ${verdict.err.line}: ${verdict.err.msg}`);
  const parser = new XMLParser({ parseTagValue: false, isArray: (tag) => tag === 'property' });
  const site = parser.parse(xml) as { configuration?: { property?: { name?: unknown; value?: unknown }[] } };
  if (site.configuration === undefined) throw new StartupError(`${file} has no <configuration> element.`);
  return (site.configuration.property ?? []).map(({ name, value = '' }) => {
    if (typeof name === 'string' && typeof value === 'string') return [name, value];
    throw new StartupError(`Each <property> in ${file} needs one <name> and one <value>.`);
  });
}

export function parseAssignment(text: string): Assignment {
  const equals = text.indexOf('=');
  if (equals < 1) throw new StartupError(`A setting is given as KEY=VALUE, not as '${text}'.`);
  return [text.slice(0, equals), text.slice(equals + 1)];
}

export function loadSettings(overrides: readonly Assignment[]): Settings {
  const javaOptions = (process.env.SERVICE_OPTS ?? '').split(/\s+/).filter((option) => /^-D.+=/.test(option));
  const values = new Map([
    ...readSiteFile(path.join(configurationDirectory(), 'hive-site.xml')),
    ...javaOptions.map((option) => parseAssignment(option.slice(2))),
    ...overrides,
  ]);
  for (const [key, value] of values) {
    const problem = settingProblem(key, value);
    if (problem) throw new StartupError(problem);
  }
  return new Settings(values);
}
