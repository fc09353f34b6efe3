import { flag, integer, type SettingDefinition } from '../kinds.js';

export const ICEBERG_SETTINGS = {
  'iceberg.mr.schema.auto.conversion': flag(false, 'Store tinyint and smallint as int, char and varchar as string.'),
  'iceberg.engine.hive.enabled': flag(
    true,
    "Describe Iceberg tables with Hive's storage handler, unless their property engine.hive.enabled says otherwise.",
  ),
  'hive.merge.cardinality.check': flag(true, 'Fail a MERGE in which several source rows match one target row.'),
  'hive.optimize.delete.metadata.only': flag(true, 'Let a DELETE of whole files change only metadata.'),
  'skep.conflict.retries': integer(
    3,
    0,
    100,
    'How often a DELETE, UPDATE or MERGE runs again after it conflicts with another commit.',
  ),
} satisfies Record<string, SettingDefinition>;
