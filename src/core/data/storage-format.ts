/** How a native table's or partition's files are laid out, under Hive's Java class names. */
export interface StorageFormat {
  readonly serde: string;
  readonly inputFormat: string;
  readonly outputFormat: string;
  /** SERDEPROPERTIES, such as `field.delim`. */
  readonly properties: ReadonlyMap<string, string>;
}
