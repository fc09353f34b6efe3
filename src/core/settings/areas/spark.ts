import { duration, freeText, guarded, integer, server, type SettingDefinition } from '../kinds.js';

/** Spark Connect's connection string: the host, the port, and the parameters. */
export const SPARK_REMOTE =
  /^sc:\/\/([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?(?:\/((?:;[\w.-]+=(?:[^;%\s]|%[2-7][\da-f])*)*);?)?$/i;

export const SPARK_SETTINGS = {
  'skep.spark.remote': server({
    ...freeText('The Spark Connect server, as `sc://host:port`, perhaps with `/;use_ssl=true;token=…`.'),
    check: (text) => (text === '' || SPARK_REMOTE.test(text) ? undefined : 'a URL such as sc://host:15002'),
  }),
  'skep.spark.iceberg.catalog': guarded({
    ...freeText(
      "The name under which the cluster may have Skep's REST catalog. If it has none, or this is empty, Spark gets Iceberg tables as lists of files.",
    ),
    default: 'skep',
  }),
  'skep.spark.connect.timeout': server(
    duration('60s', 'How long Spark Connect may take to open a session, or be out of reach while it runs a statement.'),
  ),
  'skep.spark.auto.threshold.bytes': integer(
    10 * 2 ** 30,
    0,
    Number.MAX_SAFE_INTEGER,
    'With `hive.execution.engine=auto`, a plan runs on Spark when more bytes than this are left after pruning.',
  ),
} satisfies Record<string, SettingDefinition>;
