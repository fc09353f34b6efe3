// Finds the wanted columns in a file's schema, by the rules of Java's SchemaEvolution.
import { at } from '../../core/lists.js';
import * as types from '../../core/data/types.js';
import type { Field, HiveType } from '../../core/data/types.js';
import { FIELD_ID_ATTRIBUTE } from './constants.js';
import type { ColumnMatching, FieldIds } from './options.js';
import { UNBOUNDED_DECIMAL, type OrcColumn } from './schema.js';

export interface Projection {
  /** The type that is decoded. */
  readonly type: HiveType;
  /** Undefined when the file lacks it: then it is NULL. */
  readonly column: OrcColumn | undefined;
  readonly children: readonly Projection[];
}

const TRANSACTIONAL_FIELDS = 'operation,originaltransaction,bucket,rowid,currenttransaction,row';

const namesOf = ({ type }: OrcColumn) => (type.kind === 'struct' ? type.fields.map(({ name }) => name) : []);

function childNamed(parent: OrcColumn, wanted: string): OrcColumn | undefined {
  const names = namesOf(parent);
  const exact = names.indexOf(wanted);
  return parent.children[exact >= 0 ? exact : names.findIndex((name) => name.toLowerCase() === wanted.toLowerCase())];
}

function childWithId(parent: OrcColumn, field: FieldIds | undefined): OrcColumn | undefined {
  const ids = parent.children.map(({ attributes }) => attributes.get(FIELD_ID_ATTRIBUTE));
  if (!field) return undefined;
  if (ids.some((id) => id !== undefined)) return parent.children[ids.indexOf(String(field.id))];
  return (field.names ?? [field.name]).map((name) => childNamed(parent, name)).find((child) => child !== undefined);
}

function canConvert(from: HiveType, to: HiveType): boolean {
  if (from.kind === to.kind) return true;
  if (!types.isPrimitive(from) || !types.isPrimitive(to) || types.isInterval(to)) return false;
  if (types.isText(from) || types.isText(to)) return true;
  if (from.kind === 'binary' || to.kind === 'binary') return false;
  return from.kind === 'date' || to.kind === 'date' ? types.isTemporal(from) && types.isTemporal(to) : true;
}

function project({ name, type }: Field, column: OrcColumn | undefined, ids: FieldIds | undefined): Projection {
  if (!column || type.kind === 'void') return { type, column: undefined, children: [] };
  const stored = column.type;
  const wantedChildren = types.childTypes(type);
  if (!canConvert(stored, type) || (type.kind === 'uniontype' && column.children.length > wantedChildren.length)) {
    throw new Error(
      `ORC does not support type conversion from file type ${types.typeName(stored)} to reader type ` +
        `${types.typeName(type)}, for column ${name}`,
    );
  }
  if (types.isPrimitive(type)) {
    const isDecodedAsWanted = stored.kind === type.kind && (types.isTimestamp(type) || stored === UNBOUNDED_DECIMAL);
    return { type: isDecodedAsWanted ? type : stored, column, children: [] };
  }
  const children = wantedChildren.map((child, i) => {
    if (type.kind !== 'struct') return project({ name, type: child }, column.children[i], ids?.children[i]);
    const field = at(type.fields, i).name;
    const own = ids?.children.find((each) => each.name === field);
    return project(
      { name: `${name}.${field}`, type: child },
      ids ? childWithId(column, own) : childNamed(column, field),
      own,
    );
  });
  const childTypes = children.map((child) => child.type);
  return { type: types.withChildTypes(type, childTypes), column, children };
}

export interface ColumnFinder {
  find(name: string): OrcColumn | undefined;
  /** `place` is the field's among the wanted ones, since a dropped field of Iceberg's can have another's name. */
  project(field: Field, place: number): Projection;
}

export function columnFinder(root: OrcColumn, matching: ColumnMatching): ColumnFinder {
  const names = namesOf(root);
  const idsOf = (name: string, place = -1) =>
    matching.by === 'id'
      ? [matching.fields[place], ...matching.fields].find((field) => field?.name === name)
      : undefined;
  const all = matching.by === 'id' ? matching.fields.map(({ name }) => name) : matching.columns;
  if (names.join().toLowerCase() === TRANSACTIONAL_FIELDS && all.join().toLowerCase() !== TRANSACTIONAL_FIELDS) {
    throw new Error(
      'It belongs to a transactional table, whose files hold changes and not rows. Copy the table in Hive to an external one',
    );
  }
  const isNameless = names.every((name) => /^_col\d+$/.test(name)) && !all.some((name) => names.includes(name));
  const find = (name: string, place?: number) => {
    // A file whose rows are not structs has one column.
    if (root.type.kind !== 'struct') return all[0] === name ? root : undefined;
    if (matching.by === 'id') return childWithId(root, idsOf(name, place));
    return matching.by === 'position' || isNameless ? root.children[all.indexOf(name)] : childNamed(root, name);
  };
  return { find, project: (field, place) => project(field, find(field.name, place), idsOf(field.name, place)) };
}
