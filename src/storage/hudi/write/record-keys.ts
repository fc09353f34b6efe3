// `_hoodie_record_key`. Skep finds a row by its key columns, but Hudi by this text, so another spelling is another row.
import { compareText } from '../../../core/data/values.js';
import { at } from '../../../core/lists.js';
import { unlessMissing } from '../../../fs/file-system.js';
import { joinPath } from '../../../fs/location.js';
import type { Expr } from '../../../spi/expr.js';
import { scanSplits, select, type Rows } from '../../plans.js';
import { Meta } from '../format/schema.js';
import { CONFIG_FILE, formatProperties, Key, type TableConfig } from '../format/table-config.js';
import { keyOf } from '../options.js';
import { layoutByName, splitOf } from '../scan/layouts.js';
import type { HudiTable } from '../table.js';
import { text, textOf, type Site } from './row-texts.js';
import type { Transaction } from './transaction.js';
import { readOnly } from './writability.js';

/** `2`, or `id:2`. */
export type KeyForm = 'bare' | 'named';

const TIMESTAMP_TEXT = /\d-\d\d \d\d:\d\d:\d\d\.\d/;

/** Before table version 9, the complex generator's form for one column depends on the writer's release (HUDI-7001). */
export const hasTwoKeyForms = ({ version, keyFields, plainKeyGenerator }: TableConfig): boolean =>
  version < 9 && keyFields.length === 1 && plainKeyGenerator === 'Complex';

/** Undefined for a table without a key. It fails for a row whose key columns are all NULL or empty, as Hudi does. */
export function recordKey(table: HudiTable, form: KeyForm, rows: Rows, site: Site): Expr | undefined {
  const { call } = site;
  const columns = table.columnsNamed(table.config.keyFields);
  if (columns.length === 0) return undefined;
  const texts = columns.map((column) => textOf(rows.column(column), site));
  const parts = texts.flatMap((value, i) => [
    text(`${i > 0 ? ',' : ''}${at(columns, i).stored.name}:`),
    call('when', call('isnull', value), text('__null__'), call('=', value, text('')), text('__empty__'), value),
  ]);
  const isMissing = call('=', call('concat_ws', text(''), ...texts), text(''));
  const message = `The record key (${table.config.keyFields.join(', ')}) of ${table.name} cannot be NULL or empty`;
  return call('$fail_if', isMissing, text(message), form === 'bare' ? at(texts, 0) : call('concat', ...parts));
}

/** The record key of a row in the table's oldest file, and the texts of its key columns. */
async function sampleKey({ table, reader, runner }: Transaction): Promise<string[] | undefined> {
  const slices = (await reader.snapshot()).slices.filter(({ rows }) => rows !== 0);
  const columns = table.columnsNamed(table.config.keyFields);
  const fields = [Meta.recordKey, ...columns];
  // The file of an archived commit may turn out to be empty.
  for (const slice of slices.sort((a, b) => compareText(a.time, b.time))) {
    const rows = scanSplits(reader.owner, [splitOf(table, slice, layoutByName(fields))], fields, runner);
    const texts = rows.columns.map((column) => textOf(column, runner));
    const [row] = await runner.values(
      select({ kind: 'limit', input: rows.plan, count: 1, offset: 0 }, texts, runner).plan,
    );
    if (row) return row.map(String);
  }
  return undefined;
}

/** The options that make Hudi's writers keep to a form. They read them in `hoodie.properties`. Version 9 has no bare keys. */
const KEY_OPTIONS = {
  named: [[Key.validatesKeys, 'false']],
  bare: [
    [Key.validatesKeys, 'false'],
    [keyOf('hasBareKeys'), 'true'],
    ['hoodie.write.auto.upgrade', 'false'],
  ],
} as const;

/** Only in a file that Skep wrote. One of Java's starts with a comment. */
async function declareKeyForm({ config: { properties }, files, root }: HudiTable, form: KeyForm): Promise<void> {
  if (KEY_OPTIONS[form].every(([key]) => properties.has(key))) return;
  const file = joinPath(root, CONFIG_FILE);
  if (String(await unlessMissing(files.read(file), '')) === formatProperties(properties))
    await files.replace(file, formatProperties(new Map([...properties, ...KEY_OPTIONS[form]])));
}

/** Where a writer's settings decide the form, only the table's rows tell. Throws for a form that Skep cannot make. */
export async function keyFormOf(transaction: Transaction): Promise<KeyForm> {
  const { table } = transaction;
  const { config } = table;
  const timestamp = table.columnsNamed(config.keyFields).find(({ type }) => type.kind === 'timestamp');
  const [key, ...values] = (timestamp || hasTwoKeyForms(config) ? await sampleKey(transaction) : undefined) ?? [];
  if (timestamp && TIMESTAMP_TEXT.test(key ?? '') && !values.some((value) => TIMESTAMP_TEXT.test(value)))
    throw readOnly(
      table,
      `its record keys have ${timestamp.name} as the clock of its writer's zone, which is not recorded`,
    );
  if (!hasTwoKeyForms(config))
    return config.keyFields.length > 1 || config.plainKeyGenerator === 'Complex' ? 'named' : 'bare';
  const isBare = key === undefined ? table.options.flag('hasBareKeys') : !key.endsWith(`:${at(values, 0)}`);
  const form = isBare ? 'bare' : 'named';
  await declareKeyForm(table, form);
  return form;
}
