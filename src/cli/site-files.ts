// Hadoop's XML files of settings.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { StartupError } from '../core/errors.js';

export interface SiteProperty {
  readonly name: string;
  readonly value: string;
  readonly file: string;
  /** No later file may change it. */
  readonly isFinal: boolean;
}

/** One element or text, as the parser gives it when it keeps their order. */
type XmlNode = Partial<
  Record<'configuration' | 'property' | 'include' | 'fallback' | 'name' | 'value' | 'final', XmlNode[]>
> & {
  '#text'?: string;
  ':@'?: { '@_href'?: string };
};

function propertyOf(children: readonly XmlNode[], file: string): SiteProperty {
  const texts = (tag: 'name' | 'value' | 'final') =>
    children.flatMap((child) => child[tag]?.map((node) => node['#text'] ?? '').join('') ?? []);
  const [[name, ...otherNames], [value = '', ...otherValues]] = [texts('name'), texts('value')];
  if (!name || otherNames.length + otherValues.length > 0)
    throw new StartupError(`Each <property> in ${file} needs one <name> and one <value>.`);
  return { name, value, file, isFinal: texts('final').includes('true') };
}

/** `outer` are the files that include this one, and itself. */
function propertiesIn(nodes: readonly XmlNode[], file: string, outer: readonly string[]): SiteProperty[] {
  return nodes.flatMap(({ configuration, property, include, ':@': attributes }) => {
    if (configuration) return propertiesIn(configuration, file, outer);
    if (property) return propertyOf(property, file);
    if (!include) return [];
    const included = path.resolve(path.dirname(file), attributes?.['@_href']?.replace(/^file:/, '') ?? file);
    if (outer.includes(included)) throw new StartupError(`${file} includes itself.`);
    if (existsSync(included)) return propertiesIn(parse(included), included, [...outer, included]);
    const fallback = include.find((node) => node.fallback)?.fallback;
    if (!fallback) throw new StartupError(`${file} includes ${included}, which does not exist.`);
    return propertiesIn(fallback, file, outer);
  });
}

function parse(file: string): XmlNode[] {
  const xml = readFileSync(file, 'utf8');
  const verdict = XMLValidator.validate(xml);
  if (verdict !== true)
    throw new StartupError(`${file} is not valid XML at line ${verdict.err.line}: ${verdict.err.msg}`);
  const parser = new XMLParser({
    parseTagValue: false,
    preserveOrder: true,
    removeNSPrefix: true,
    ignoreAttributes: false,
  });
  return parser.parse(xml) as XmlNode[];
}

/** With those of the files that it includes. */
export function readSiteFile(file: string): SiteProperty[] {
  const nodes = parse(file);
  if (!nodes.some((node) => node.configuration)) throw new StartupError(`${file} has no <configuration> element.`);
  return propertiesIn(nodes, file, [file]);
}
