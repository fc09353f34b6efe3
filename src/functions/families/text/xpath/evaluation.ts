// Evaluates XPath 1.0 as Hive does, on a document that is read without regard to namespaces.
import { messageOf } from '../../../../core/errors.js';
import { memoize } from '../../memoize.js';
import { lazyModule } from '../../../../core/runtime/lazy-module.js';
import { runWithinLimit, startRow } from '../work-limit.js';
import { evaluatePlainly, type Forms, type XPathValue } from './plain-expressions.js';
import { withUnixLines } from './plain-xml.js';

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
  /** Its place in document order, which `simplify` notes. */
  order?: number;
  compareDocumentPosition(this: XmlNode, other: XmlNode): number;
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

interface NodeSet {
  readonly nodes: XmlNode[];
  size: number;
  tree: unknown;
  members?: Set<XmlNode>;
  add(this: NodeSet, node: XmlNode): void;
}

const xmlDom = lazyModule<XmlDom>('@xmldom/xmldom');
const xpath = lazyModule<{ parse(path: string): Path; XNodeSet: { prototype: NodeSet } }>('xpath');

const ELEMENT = 1;
const TEXT = 3;
const CDATA = 4;
const [PRECEDING, FOLLOWING] = [2, 4];
const NAMESPACE_DECLARATION = 'http://www.w3.org/2000/xmlns/';

// The libraries search a list to add a node to a set, and to tell which of two siblings comes first. That is quadratic
// in an element's children, so these two take the place of their methods.
function addOnce(this: NodeSet, node: XmlNode): void {
  if ((this.members ??= new Set()).has(node)) return;
  this.members.add(node);
  this.size = this.nodes.push(node);
  this.tree = null;
}

function compareByOrder(this: XmlNode, other: XmlNode): number {
  return (other.order ?? 0) < (this.order ?? 0) ? PRECEDING : FOLLOWING;
}

const pathOf = memoize((source) => {
  const library = xpath();
  library.XNodeSet.prototype.add = addOnce;
  try {
    return library.parse(source);
  } catch {
    return undefined;
  }
});

const isCharacterData = (node: XmlNode | null) => node?.nodeType === TEXT || node?.nodeType === CDATA;

/** Forgets namespaces, numbers the nodes, and joins text with the CDATA beside it, as XPath sees one node there. */
function simplify(node: XmlNode, counter = { order: 0 }): void {
  node.namespaceURI = null;
  node.order = counter.order++;
  node.compareDocumentPosition = compareByOrder;
  for (const attribute of [...(node.attributes ?? [])]) {
    if (attribute.namespaceURI === NAMESPACE_DECLARATION) node.removeAttributeNode(attribute);
    else simplify(attribute, counter);
  }
  for (let child = node.firstChild; child; child = child.nextSibling) {
    while (isCharacterData(child) && child.nextSibling && isCharacterData(child.nextSibling)) {
      child.appendData(child.nextSibling.nodeValue ?? '');
      node.removeChild(child.nextSibling);
    }
    simplify(child, counter);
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
    normalizeLineEndings: withUnixLines,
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

const fullValue = (path: Path, context: Context): Forms => ({
  values: () => path.select(context).flatMap((node) => node.nodeValue ?? []),
  string: () => path.evaluateString(context),
  number: () => path.evaluateNumber(context),
  boolean: () => path.evaluateBoolean(context),
});

// Setting a time limit costs several times as much as evaluating a flat path on a text of this length.
const SHORT_XML = 2000;
/** What multiplies the nodes that are visited: a predicate in another, a step that is not down, or a third `//`. */
const MULTIPLIES = /\[[^\]]*\[|\.\.|::|\/\/.*?\/\/.*?\/\//s;

/** Null when the text or the path is empty, or the path is not XPath. */
export function evaluateXPath<Form extends keyof XPathValue>(
  xml: string,
  source: string,
  form: Form,
): XPathValue[Form] | null {
  const path = xml === '' || source === '' ? undefined : pathOf(source);
  if (!path) return null;
  const plain = evaluatePlainly(xml, source, form);
  if (plain !== undefined) return plain;
  // Loaded here, since a module that is stopped halfway through loading stays broken.
  const dom = xmlDom();
  const evaluate = () => fullValue(path, { node: parseDocument(dom, xml), namespaces: (prefix) => prefix })[form]();
  startRow(xml.length);
  let outcome;
  try {
    const isQuick = xml.length <= SHORT_XML && !MULTIPLIES.test(source);
    outcome = isQuick ? { result: evaluate() } : runWithinLimit(evaluate);
  } catch (error) {
    throw new Error(`Cannot evaluate the XPath ${source}: ${messageOf(error)}`, { cause: error });
  }
  if (!outcome) throw new Error(`The XPath ${source} takes too long on this XML`);
  return outcome.result;
}
