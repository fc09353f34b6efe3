import { groupBy } from '../../core/lists.js';
import { tableReferencesIn, type CommonTable, type Query } from '../syntax/query.js';
import type { Analysis } from './analysis.js';

export interface VisibleCommonTable {
  readonly definition: CommonTable;
  /** At the place of its definition. */
  readonly analysis: Analysis;
  /** How often its query names it. */
  readonly uses: number;
}

export type FindCommonTable = (name: string) => VisibleCommonTable | undefined;

/** A common table sees all the others of its WITH clause, later ones too; its own name still means what it did before. */
export function withCommonTables(query: Query, enclosing: Analysis): Analysis {
  if (query.with.length === 0) return enclosing;
  const definitions = new Map(query.with.map((definition) => [definition.name, definition]));
  const references = tableReferencesIn(query).filter(({ table }) => table.database === undefined);
  const uses = groupBy(references, ({ table }) => table.name);
  const hiding = (hidden: readonly CommonTable[]): Analysis => ({
    ...enclosing,
    findCommonTable(name) {
      const definition = definitions.get(name);
      if (!definition || hidden.includes(definition)) return enclosing.findCommonTable?.(name);
      return { definition, analysis: hiding([...hidden, definition]), uses: uses.get(name)?.length ?? 0 };
    },
  });
  return hiding([]);
}
