// Evaluates XPath 1.0 as Hive does, on a document that is read without regard to namespaces.
import { messageOf } from '../../../../core/errors.js';
import { memoize } from '../../memoize.js';
import { lazyModule } from '../../../../core/runtime/lazy-module.js';
import { runWithinLimit, startRow } from '../work-limit.js';
import { parsePlainPath, selectPlain, stringValue } from './plain-paths.js';
import { readPlainXml } from './plain-xml.js';

// The libraries' own declarations would bring in the globals of a browser, so these name the little that is used.
interface XmlNode {
  readonly nodeType: number;
  readonly nodeName: string;
  readonly childNodes: Iterable<XmlNode>;
  readonly nodeValue: string | null;
  readonly firstChild: XmlNode | null;
  readonly nextSibling: XmlNode | null;
  readonly attributes?: Iterable<XmlNode> | null;
  namespaceURI: string | null;
  appendData(text: string): void;
  removeAttributeNode(attribute: XmlNode): void;
  removeChild(child: XmlNode): void;
}

interface XmlDom {
  DOMParser: new (options: object) => { parseFromString(xml: string, type: 'text/xml'): XmlNode };
}

interface Context {
  readonly node: XmlNode;
  readonly namespaces: (prefix: string) => string;
}

interface Path {
  evaluateString(context: Context): string;
  evaluateNumber(context: Context): number;
  evaluateBoolean(context: Context): boolean;
  select(context: Context): XmlNode[];
}

/** The value of an expression, in each form that a function can ask for. */
export interface XPathValue {
  /** Those of the selected text nodes and attributes. */
  values(): string[];
  string(): string;
  number(): number;
  boolean(): boolean;
}

const xmlDom = lazyModule<XmlDom>('@xmldom/xmldom');
const xpath = lazyModule<{ parse(path: string): Path }>('xpath');

const ELEMENT = 1;
const TEXT = 3;
const CDATA = 4;
const NUMBER = /^[ \t\n]*-?(?:\d+(?:\.\d*)?|\.\d+)[ \t\n]*$/;
const NAMESPACE_DECLARATION = 'http://www.w3.org/2000/xmlns/';

const pathOf = memoize((source) => {
  const library = xpath();
  try {
    return library.parse(source);
  } catch {
    return undefined;
  }
});

const isCharacterData = (node: XmlNode | null) => node?.nodeType === TEXT || node?.nodeType === CDATA;

/** Forgets namespaces, and joins text with the CDATA beside it, as XPath sees one node there. */
function simplify(node: XmlNode): void {
  node.namespaceURI = null;
  for (const attribute of [...(node.attributes ?? [])]) {
    if (attribute.namespaceURI === NAMESPACE_DECLARATION) node.removeAttributeNode(attribute);
    else attribute.namespaceURI = null;
  }
  for (let child = node.firstChild; child; child = child.nextSibling) {
    while (isCharacterData(child) && child.nextSibling && isCharacterData(child.nextSibling)) {
      child.appendData(child.nextSibling.nodeValue ?? '');
      node.removeChild(child.nextSibling);
    }
    simplify(child);
  }
}

/** The parser never reads an external entity. */
function parseDocument({ DOMParser }: XmlDom, xml: string): XmlNode {
  // A prefix need not be declared.
  const prefixes = [...xml.matchAll(/[<\s]([\p{L}_][\p{L}\p{N}_.-]*):/gu)].map(([, prefix = '']) => prefix);
  const parser = new DOMParser({
    xmlns: Object.fromEntries(
      prefixes.filter((prefix) => !/^xml(ns)?$/.test(prefix)).map((prefix) => [prefix, prefix]),
    ),
    locator: false,
    normalizeLineEndings: (text: string) => text.replace(/\r\n?/g, '\n'),
    onError(_level: string, message: string) {
      if (!message.includes('replacement character')) throw new Error(message);
    },
  });
  try {
    const document = parser.parseFromString(xml, 'text/xml');
    // The parser keeps the XML declaration and the white space around the root as nodes.
    for (const child of [...document.childNodes]) {
      if (child.nodeType === TEXT || (child.nodeType !== ELEMENT && child.nodeName === 'xml'))
        document.removeChild(child);
    }
    simplify(document);
    return document;
  } catch (error) {
    throw new Error(`the XML is not well-formed: ${messageOf(error)}`, { cause: error });
  }
}

const plainPathOf = memoize(parsePlainPath);

function plainValue(xml: string, source: string): XPathValue | undefined {
  const path = plainPathOf(source);
  const document = path && readPlainXml(xml);
  if (!document) return undefined;
  const selected = selectPlain(document, path);
  const string = () => (selected[0] === undefined ? '' : stringValue(document, selected[0]));
  return {
    values: () => selected.map((index) => document[index]?.value).filter((value) => typeof value === 'string'),
    string,
    number: () => (NUMBER.test(string()) ? Number(string()) : NaN),
    boolean: () => selected.length > 0,
  };
}

const fullValue = (path: Path, context: Context): XPathValue => ({
  values: () => path.select(context).flatMap((node) => node.nodeValue ?? []),
  string: () => path.evaluateString(context),
  number: () => path.evaluateNumber(context),
  boolean: () => path.evaluateBoolean(context),
});

/** Null when the text or the path is empty, or the path is not XPath. */
export function evaluateXPath<T>(xml: string, source: string, read: (value: XPathValue) => T): T | null {
  const path = xml === '' || source === '' ? undefined : pathOf(source);
  if (!path) return null;
  const plain = plainValue(xml, source);
  if (plain) return read(plain);
  // Loaded here, since a module that is stopped halfway through loading stays broken.
  const dom = xmlDom();
  startRow(xml.length);
  let outcome;
  try {
    outcome = runWithinLimit(() =>
      read(fullValue(path, { node: parseDocument(dom, xml), namespaces: (prefix) => prefix })),
    );
  } catch (error) {
    throw new Error(`Cannot evaluate the XPath ${source}: ${messageOf(error)}`, { cause: error });
  }
  if (!outcome) throw new Error(`The XPath ${source} takes too long on this XML`);
  return outcome.result;
}
