import { isFloating, isPrimitive } from '../../../core/data/types.js';
import { at, partition } from '../../../core/lists.js';
import { conjunction, conjunctsOf, mapChildren, type Expr } from '../../../spi/expr.js';
import { columnsBeyond, freeColumns } from '../../../spi/plan-traversal.js';
import { outputOf, type Plan } from '../../../spi/plan.js';
import { idsOf, isMovable } from '../conditions.js';
import { keyIn } from '../join-keys.js';
import { rewriteNodes, type Rule } from '../rule.js';

const isPlain = ({ type }: Expr) => isPrimitive(type) && !isFloating(type);

/** Some row with the same keys is later than this one just when the latest is, so a semi or anti join needs no others. */
export const compareWithExtreme = {
  name: 'compare-with-extreme',
  rewrite(root) {
    const newColumn = columnsBeyond(root);
    return rewriteNodes(root, (join) => {
      if (join.kind !== 'join' || (join.type !== 'semi' && join.type !== 'anti')) return undefined;
      const right = idsOf(outputOf(join.right));
      const [equalities, [test, ...others]] = partition(conjunctsOf(join.on), (each) => !!keyIn(each, right));
      if (test?.kind !== 'call' || !/^[<>]=?$/.test(test.name) || others.length > 0) return undefined;
      const compared = keyIn(test, right, test.name)?.right;
      if (!compared || !isPlain(compared) || !isMovable(join.on)) return undefined;

      // Columns, and not the keys that are computed of them, which may be of any type.
      const columns = idsOf(equalities.flatMap(freeColumns));
      const keys = outputOf(join.right).filter(({ id }) => columns.has(id));
      if (!keys.every(isPlain)) return undefined;
      const name = test.name.startsWith('>') === (at(test.args, 0) === compared) ? 'max' : 'min';
      const column = newColumn(name, compared.type);
      const calls = [{ column, name, args: [compared], distinct: false }];
      const extremes: Plan = { kind: 'aggregate', input: join.right, keys, calls };
      const on = conjunction([...equalities, mapChildren(test, (side) => (side === compared ? column : side))]);
      return { ...join, right: extremes, on };
    });
  },
} satisfies Rule;
