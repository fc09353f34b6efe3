// The options that Skep acts on, under Hudi's keys. Each reader throws for a value that it cannot honour.
import { invalid, unsupported } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';
import type { Properties } from '../../spi/catalog.js';

const MEBIBYTE = 2 ** 20;
const PLAN = 'hoodie.clustering.plan.strategy';
const LAYOUT = 'hoodie.layout.optimize';
const cleaner = (name: string) => [`hoodie.clean.${name}`, `hoodie.cleaner.${name}`];

/** Each has its keys, the current spelling first. */
const NUMBERS = {
  smallFileBytes: { keys: ['hoodie.parquet.small.file.limit'], usual: 100 * MEBIBYTE, least: 0 },
  maxFileBytes: { keys: ['hoodie.parquet.max.file.size'], usual: 120 * MEBIBYTE, least: 1 },
  commitsRetained: { keys: cleaner('commits.retained'), usual: 10, least: 1 },
  versionsRetained: { keys: cleaner('fileversions.retained'), usual: 3, least: 1 },
  hoursRetained: { keys: cleaner('hours.retained'), usual: 24, least: 0 },
  indexedColumns: { keys: ['hoodie.metadata.index.column.stats.max.columns.to.index'], usual: 32, least: 0 },
  commitsPerClustering: { keys: ['hoodie.clustering.inline.max.commits'], usual: 4, least: 0 },
  clusteredFileBytes: { keys: [`${PLAN}.target.file.max.bytes`], usual: 1024 * MEBIBYTE, least: 1 },
  candidateBytes: { keys: [`${PLAN}.small.file.limit`], usual: 300 * MEBIBYTE, least: 0 },
  groupBytes: { keys: [`${PLAN}.max.bytes.per.group`], usual: 2048 * MEBIBYTE, least: 1 },
  maxGroups: { keys: [`${PLAN}.max.num.groups`], usual: 30, least: 1 },
  recentPartitions: { keys: [`${PLAN}.daybased.lookback.partitions`], usual: 2, least: 0 },
  skippedPartitions: { keys: [`${PLAN}.daybased.skipfromlatest.partitions`], usual: 0, least: 0 },
  clusteredRows: { keys: ['skep.clustering.max-rows-per-file'], usual: Infinity, least: 1 },
};

const OFF = ['false', 'true'] as const;
const ON = ['true', 'false'] as const;

/** The first value is the default. */
const CHOICES = {
  codec: { keys: ['hoodie.parquet.compression.codec'], values: ['zstd', 'gzip', 'snappy', 'uncompressed'] },
  operation: {
    keys: ['hoodie.spark.sql.insert.into.operation', 'hoodie.datasource.write.operation'],
    values: ['upsert', 'insert', 'bulk_insert'],
  },
  overwriteMode: { keys: ['hoodie.datasource.overwrite.mode'], values: ['dynamic', 'static'] },
  hasBareKeys: { keys: ['hoodie.write.complex.keygen.new.encoding'], values: OFF },
  cleans: { keys: ['hoodie.clean.automatic'], values: ON },
  cleanPolicy: {
    keys: cleaner('policy'),
    values: ['keep_latest_commits', 'keep_latest_file_versions', 'keep_latest_by_hours'],
  },
  skips: { keys: ['hoodie.enable.data.skipping', `${LAYOUT}.data.skipping.enable`], values: ON },
  clustersInline: { keys: ['hoodie.clustering.inline', 'hoodie.datasource.clustering.inline.enable'], values: OFF },
  clustersLoneFiles: { keys: [`${PLAN}.single.group.clustering.enabled`], values: ON },
  hasCurve: { keys: [`${LAYOUT}.enable`], values: OFF },
  strategy: { keys: [`${LAYOUT}.strategy`], values: ['linear', 'z-order', 'zorder', 'hilbert'] },
  curveKeys: { keys: [`${LAYOUT}.curve.build.method`, 'skep.clustering.keys'], values: ['sample', 'direct'] },
  partitionMode: {
    keys: ['hoodie.clustering.plan.partition.filter.mode'],
    values: ['none', 'recent_days', 'selected_partitions', 'day_rolling'],
  },
} as const;

const TEXTS = {
  indexType: { keys: ['hoodie.index.type'] },
  deleteField: { keys: ['hoodie.payload.delete.field', 'hoodie.record.merge.property.hoodie.payload.delete.field'] },
  sortColumns: { keys: [`${PLAN}.sort.columns`, `${LAYOUT}.sort.columns`] },
  selectedPartitions: { keys: [`${PLAN}.partition.selected`] },
  partitionPattern: { keys: [`${PLAN}.partition.regex.pattern`] },
  firstPartition: { keys: [`${PLAN}.cluster.begin.partition`] },
  lastPartition: { keys: [`${PLAN}.cluster.end.partition`] },
};

const OPTIONS = { ...NUMBERS, ...CHOICES, ...TEXTS };
type Option = keyof typeof OPTIONS;
type Choice = keyof typeof CHOICES;

export const keyOf = (option: Option): string => OPTIONS[option].keys[0] ?? option;

export class Options {
  /** An earlier source wins. */
  private constructor(private readonly sources: readonly Properties[]) {}

  /** As in Spark, SET wins over a table's properties. */
  static of(settings: Settings, ...properties: Properties[]): Options {
    return new Options([settings.changed, ...properties]);
  }

  overriddenBy(properties: Properties): Options {
    return new Options([properties, ...this.sources]);
  }

  text(option: Option): string | undefined {
    return this.entry(option)?.[1];
  }

  number(option: keyof typeof NUMBERS): number {
    const { usual, least } = NUMBERS[option];
    const [key, text] = this.entry(option) ?? [];
    if (text === undefined) return usual;
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw invalid(`${key} must be a ${least > 0 ? 'positive ' : ''}whole number, not '${text}'`);
  }

  choice<Name extends Choice>(option: Name): (typeof CHOICES)[Name]['values'][number] {
    const values: readonly (typeof CHOICES)[Name]['values'][number][] = CHOICES[option].values;
    const [key, text = values[0]] = this.entry(option) ?? [];
    const chosen = values.find((each) => each === text?.toLowerCase());
    if (!chosen) throw unsupported(`The value '${text}' of ${key}`, `Use one of ${values.join(', ')}.`);
    return chosen;
  }

  flag(option: 'hasBareKeys' | 'cleans' | 'skips' | 'clustersInline' | 'clustersLoneFiles' | 'hasCurve'): boolean {
    return this.choice(option) === 'true';
  }

  /** Hudi 0.10 had a switch for curves, and z-order as the default one. */
  get curve(): 'linear' | 'zorder' | 'hilbert' {
    if (this.text('strategy') === undefined && this.flag('hasCurve')) return 'zorder';
    const strategy = this.choice('strategy');
    return strategy === 'z-order' ? 'zorder' : strategy;
  }

  get partitionPattern(): RegExp | undefined {
    const pattern = this.text('partitionPattern');
    try {
      return pattern ? new RegExp(`^(?:${pattern})$`) : undefined;
    } catch {
      throw invalid(`${keyOf('partitionPattern')} is not a regular expression: ${pattern}`);
    }
  }

  /** Throws now what a later write would. */
  check(): void {
    for (const option of Object.keys(NUMBERS)) this.number(option as keyof typeof NUMBERS);
    for (const option of Object.keys(CHOICES)) this.choice(option as Choice);
    void this.partitionPattern;
  }

  private entry(option: Option): [key: string, value: string] | undefined {
    for (const source of this.sources) {
      for (const key of OPTIONS[option].keys) {
        const value = source.get(key);
        if (value !== undefined) return [key, value.trim()];
      }
    }
    return undefined;
  }
}
