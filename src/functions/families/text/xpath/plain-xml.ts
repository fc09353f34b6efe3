// Reads the XML that most columns hold: elements, attributes and text. The full parser takes a hundred times as long.

export interface PlainNode {
  readonly kind: 'document' | 'element' | 'attribute' | 'text';
  /** Without its prefix. */
  readonly name: string;
  readonly value: string | null;
  /** The position after its last descendant. */
  end: number;
}

/** In document order, the document first. An element's attributes follow it. */
export type PlainDocument = readonly PlainNode[];

export const NAME = '[A-Za-z_][\\w.-]*';
const PREFIXED = `(?:(?!xml)${NAME}:)?${NAME}`;
// Comparing the text of every element takes time in proportion to the depth.
const MAX_DEPTH = 100;
const SPACE = '[ \\t\\n]';

const DECLARATION = `<\\?xml version="1\\.0"(?: encoding="[A-Za-z][\\w-]*")?(?: standalone="(?:yes|no)")? ?\\?>`;
const PROLOG = new RegExp(`(?:${DECLARATION})?${SPACE}*`, 'y');
const OPENING = new RegExp(`<${PREFIXED}`, 'y');
const ATTRIBUTE = new RegExp(`${SPACE}+(xmlns:${NAME}|${PREFIXED})=(?:"([^<"\\t\\n]*)"|'([^<'\\t\\n]*)')`, 'y');
const OPENING_END = new RegExp(`${SPACE}*/?>`, 'y');
const EPILOG = new RegExp(`${SPACE}*$`, 'y');
const UNUSUAL = /[^\t\n\r -\ufffc]|&(?!(?:lt|gt|amp|quot|apos);)|\]\]>/;

const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

const unescaped = (text: string) =>
  text.includes('&') ? text.replace(/&(\w+);/g, (_, name: string) => ENTITIES[name] ?? '') : text;

export const withUnixLines = (xml: string): string => xml.replace(/\r\n?/g, '\n');

const withoutPrefix = (name: string) => name.slice(name.indexOf(':') + 1);

class Reader {
  private readonly nodes: PlainNode[] = [];
  private readonly open: { readonly node: PlainNode; readonly tag: string }[] = [];
  private index = 0;

  constructor(private readonly xml: string) {}

  document(): PlainDocument | undefined {
    const document = this.add('document', '', null);
    this.skip(PROLOG);
    if (!this.openElement()) return undefined;
    while (this.open.length > 0) {
      const next = this.xml.indexOf('<', this.index);
      if (next < 0 || this.open.length > MAX_DEPTH) return undefined;
      if (next > this.index) this.add('text', '', unescaped(this.xml.slice(this.index, next)));
      this.index = next;
      if (!(this.xml[next + 1] === '/' ? this.closeElement() : this.openElement())) return undefined;
    }
    document.end = this.nodes.length;
    return this.skip(EPILOG) ? this.nodes : undefined;
  }

  private add(kind: PlainNode['kind'], name: string, value: string | null): PlainNode {
    const node = { kind, name, value, end: this.nodes.length + 1 };
    this.nodes.push(node);
    return node;
  }

  private skip(expected: RegExp): boolean {
    expected.lastIndex = this.index;
    const isThere = expected.test(this.xml);
    if (isThere) this.index = expected.lastIndex;
    return isThere;
  }

  private openElement(): boolean {
    const start = this.index + 1;
    if (!this.skip(OPENING)) return false;
    const tag = this.xml.slice(start, this.index);
    const node = this.add('element', withoutPrefix(tag), null);
    if (!this.skip(OPENING_END) && !this.attributes()) return false;
    node.end = this.nodes.length;
    if (this.xml[this.index - 2] !== '/') this.open.push({ node, tag });
    return true;
  }

  private attributes(): boolean {
    const names = new Set<string>();
    do {
      ATTRIBUTE.lastIndex = this.index;
      const [, written, doubleQuoted, singleQuoted = ''] = ATTRIBUTE.exec(this.xml) ?? [];
      if (written === undefined) return false;
      const name = withoutPrefix(written);
      if (names.has(name)) return false;
      names.add(name);
      this.index = ATTRIBUTE.lastIndex;
      if (!/^xmlns(:|$)/.test(written)) this.add('attribute', name, unescaped(doubleQuoted ?? singleQuoted));
    } while (!this.skip(OPENING_END));
    return true;
  }

  private closeElement(): boolean {
    const element = this.open.pop();
    if (!element || !this.xml.startsWith(element.tag, this.index + 2)) return false;
    element.node.end = this.nodes.length;
    this.index += element.tag.length + '</>'.length;
    return this.xml[this.index - 1] === '>';
  }
}

/** Undefined for any other text, well-formed or not. */
export const readPlainXml = (xml: string): PlainDocument | undefined =>
  UNUSUAL.test(xml) ? undefined : new Reader(withUnixLines(xml)).document();
