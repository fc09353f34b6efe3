// The syntax tree of queries. Names are in lower case.
import type { Position } from '../../core/errors.js';
import type { Field, HiveType } from '../../core/data/types.js';
import type { Value } from '../../core/data/values.js';
import type { JoinType, WindowFrame } from '../../spi/plan.js';

export interface Node {
  readonly at: Position;
}

export interface OrderItem {
  readonly expr: Expression;
  readonly descending: boolean;
  readonly nullsFirst?: boolean | undefined;
}

export interface WindowSpec extends Node {
  /** A window of the WINDOW clause that supplies whatever this one leaves out. */
  readonly base?: string | undefined;
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly OrderItem[];
  readonly frame?: WindowFrame | undefined;
}

/** A function call; operators, CASE and subscripts are calls too, under Hive's names for them. */
export interface CallExpression extends Node {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Expression[];
  /** The parser wrote it for a special form, so it may name an internal function. */
  readonly synthetic?: boolean;
  readonly distinct?: boolean;
  readonly ignoreNulls?: boolean | undefined;
  readonly withinGroup?: readonly OrderItem[] | undefined;
  readonly filter?: Expression | undefined;
  readonly over?: WindowSpec | undefined;
}

export interface SubqueryExpression extends Node {
  readonly kind: 'subquery';
  readonly query: Query;
  readonly test:
    | { readonly form: 'scalar' | 'exists' }
    | { readonly form: 'any'; readonly operand: Expression; readonly operator: string };
}

export type Expression =
  | CallExpression
  | SubqueryExpression
  | (Node & { readonly kind: 'literal'; readonly value: Value; readonly type: HiveType })
  | (Node & { readonly kind: 'name'; readonly name: string })
  /** A table's column or a struct's field; the analyzer tells which. */
  | (Node & { readonly kind: 'dot'; readonly base: Expression; readonly name: string })
  | (Node & { readonly kind: 'star'; readonly table?: string | undefined })
  | (Node & { readonly kind: 'cast'; readonly operand: Expression; readonly type: HiveType });

/** `table`, `database.table`, or `database.table.part` for a branch or a metadata table. */
export interface QualifiedName extends Node {
  readonly database?: string | undefined;
  readonly name: string;
  readonly part?: string | undefined;
}

export type TableSample =
  | { readonly by: 'bucket'; readonly bucket: number; readonly outOf: number; readonly on: readonly Expression[] }
  | { readonly by: 'rows' | 'percent' | 'bytes'; readonly amount: number };

export interface TableReference extends Node {
  readonly kind: 'table';
  readonly table: QualifiedName;
  readonly alias?: string | undefined;
  readonly asOf?: { readonly by: 'time' | 'version'; readonly value: Expression } | undefined;
  readonly sample?: TableSample | undefined;
}

export interface JoinRelation extends Node {
  readonly kind: 'join';
  readonly type: JoinType;
  readonly left: Relation;
  readonly right: Relation;
  readonly on?: Expression | undefined;
  readonly using?: readonly string[] | undefined;
}

export interface LateralView extends Node {
  readonly kind: 'lateral-view';
  readonly input: Relation;
  readonly call: CallExpression;
  readonly outer: boolean;
  readonly alias: string;
  readonly columnAliases?: readonly string[] | undefined;
}

export interface DerivedTable extends Node {
  readonly kind: 'derived';
  readonly query: Query;
  readonly alias?: string | undefined;
  readonly columnAliases?: readonly string[] | undefined;
}

export interface PartitionedFunction extends Node, Pick<WindowSpec, 'partitionBy' | 'orderBy'> {
  readonly kind: 'partitioned-function';
  readonly name: string;
  readonly input: Relation;
  readonly args: readonly Expression[];
  readonly alias?: string | undefined;
}

export type Relation = TableReference | JoinRelation | LateralView | DerivedTable | PartitionedFunction;

export interface SelectItem {
  readonly expr: Expression;
  /** More than one only for a table function. */
  readonly aliases: readonly string[];
}

export interface GroupBy {
  readonly keys: readonly Expression[];
  readonly sets?: 'rollup' | 'cube' | readonly (readonly Expression[])[] | undefined;
}

export interface Select extends Node {
  readonly kind: 'select';
  readonly distinct: boolean;
  readonly items: readonly SelectItem[];
  readonly from?: Relation | undefined;
  readonly where?: Expression | undefined;
  readonly groupBy?: GroupBy | undefined;
  readonly having?: Expression | undefined;
  readonly windows: readonly (readonly [name: string, spec: WindowSpec])[];
  readonly qualify?: Expression | undefined;
}

export interface SetOperation extends Node {
  readonly kind: 'set-operation';
  readonly operator: 'union' | 'intersect' | 'except';
  readonly all: boolean;
  readonly left: QueryBody;
  readonly right: QueryBody;
}

export interface Values extends Node {
  readonly kind: 'values';
  readonly rows: readonly (readonly Expression[])[];
  /** Whether every cell is a literal, so that a search of the tree can pass them by. */
  readonly isLiteral?: boolean;
  /** From aliases in the first row. */
  readonly names: readonly (string | undefined)[];
}

export type QueryBody = Select | SetOperation | Values | Query;

export interface CommonTable extends Node {
  readonly name: string;
  readonly columnAliases?: readonly string[] | undefined;
  readonly query: Query;
}

export interface Query extends Node {
  readonly kind: 'query';
  readonly with: readonly CommonTable[];
  readonly body: QueryBody;
  /** ORDER BY, SORT BY or CLUSTER BY: on one machine they are the same. */
  readonly orderBy: readonly OrderItem[];
  /** Whether it is ORDER BY. */
  readonly ordersAll?: boolean;
  readonly distributeBy: readonly Expression[];
  readonly limit?: { readonly count: number; readonly offset: number } | undefined;
}

export interface Macro {
  readonly parameters: readonly Field[];
  readonly body: Expression;
}

/** Equal for two trees that differ only in where they stand. */
export const syntaxKey = (node: Expression | Partial<WindowSpec>): string =>
  JSON.stringify(node, (key, value: unknown) =>
    key === 'at' ? undefined : typeof value === 'bigint' ? `${value}n` : value,
  );

export const kindOf = (node: object): unknown => ('kind' in node ? node.kind : undefined);

/** Adds the nodes and lists that a node or list holds to a stack, from which the first comes off first. */
export function pushChildren(node: object, stack: object[]): void {
  if (kindOf(node) === 'literal' || ('isLiteral' in node && node.isLiteral)) return;
  const children: readonly unknown[] = Array.isArray(node) ? node : Object.values(node);
  const position = 'at' in node ? node.at : undefined;
  for (let i = children.length - 1; i >= 0; i--) {
    const child = children[i];
    if (typeof child === 'object' && child !== null && child !== position) stack.push(child);
  }
}

/** Every node of these kinds in a tree, at any depth. */
export function nodesIn<T extends { kind: string }>(tree: unknown, kinds: readonly T['kind'][]): T[] {
  const [found, waiting]: [T[], object[]] = [[], [[tree]]];
  // A chain of UNION ALL is a deeper tree than the call stack holds.
  for (let node; (node = waiting.pop()); pushChildren(node, waiting)) {
    const kind = kindOf(node);
    if (typeof kind === 'string' && kinds.includes(kind)) found.push(node as T);
  }
  return found;
}

export const tableReferencesIn = (tree: unknown): TableReference[] => nodesIn<TableReference>(tree, ['table']);
