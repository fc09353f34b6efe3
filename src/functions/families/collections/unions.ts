import { at } from '../../../core/lists.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import { afterFirst, scalarFunction } from '../../definition.js';
import { rebuiltMap, rebuiltStruct } from '../../duckdb/conversions.js';
import { fieldOf, nativeCast, storedFields, structValue } from '../../duckdb/types.js';
import { fieldPart, lowerWalk, overElements, unchanged, type Walk } from '../../duckdb/walk.js';
import { anyType, matching, signature } from '../../parameters.js';
import { raise, sql, text } from '../../sql.js';

const hasUnion = (type: HiveType) => types.containsType(type, ({ kind }) => kind === 'uniontype');

const storedFieldsOf = (type: HiveType) => (type.kind === 'uniontype' ? storedFields(type) : []);

/** `type` with each union turned into a struct that has a field per member. */
function extractedType(type: HiveType): HiveType {
  const children = types.childTypes(type).map(extractedType);
  if (type.kind !== 'uniontype') return types.withChildTypes(type, children);
  return types.structOf(children.map((member, tag) => ({ name: `tag_${tag}`, type: member })));
}

function extracted(type: HiveType): Walk {
  if (!hasUnion(type)) return unchanged;
  if (type.kind === 'array') return overElements(extracted(type.element));
  if (type.kind === 'map') return rebuiltMap(unchanged, extracted(type.value));
  const fields = type.kind === 'struct' ? type.fields : storedFieldsOf(type).slice(1);
  const nameOf = (name: string, i: number) => (type.kind === 'struct' ? name : `tag_${i}`);
  return rebuiltStruct(fields.map((field, i) => [nameOf(field.name, i), fieldPart(field, extracted(field.type))]));
}

export const unions = [
  scalarFunction({
    names: ['create_union'],
    usage: 'tag, a, ...',
    description: 'A union of the types of the values, which holds the one at position `tag`, counting from 0.',
    takes: signature([types.INT, anyType], { rest: anyType }),
    returns: ([, ...members]) => ({ kind: 'uniontype', members: members.map(({ type }) => type) }),
    duckdb([tag, ...members], { returns }) {
      const cells = [
        nativeCast(tag, types.TINYINT),
        ...members.map((member, i) => sql`CASE WHEN ${tag} = ${i} THEN ${member} END`),
      ];
      const union = structValue(storedFieldsOf(returns).map(({ name }, i) => [name, at(cells, i)]));
      const last = members.length - 1;
      return sql`CASE WHEN ${tag} BETWEEN 0 AND ${last} THEN ${union}
        WHEN ${tag} IS NOT NULL THEN ${raise(text(`The tag of create_union must be from 0 to ${last}`))} END`;
    },
  }),
  scalarFunction({
    names: ['extract_union'],
    usage: 'value[, tag]',
    description:
      'The member `tag` of a union, or with no tag, the value with each union as a struct of `tag_0`, `tag_1`, and so on.',
    isConstantAt: afterFirst,
    takes: signature([matching('a type that has a union', hasUnion)], { optional: [types.INT] }),
    returns(args, site) {
      const [{ type }, tag] = [args[0], args.at(1)];
      if (!tag) return extractedType(type);
      const isUsable = type.kind === 'uniontype' && tag.kind === 'literal' && tag.value !== null;
      const member = isUsable ? type.members[Number(tag.value)] : undefined;
      return member ?? site.fail(`the tag must be a constant that names a member of ${types.typeName(type)}`, tag);
    },
    duckdb(args) {
      const [union, tag] = [args[0], args.at(1)];
      if (!tag) return lowerWalk(union, extracted(union.type));
      return fieldOf(union, at(storedFieldsOf(union.type), Number(tag.constant) + 1));
    },
  }),
];
