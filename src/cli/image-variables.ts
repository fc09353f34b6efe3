/** The settings that the apache/hive image takes from its environment, by their variables. */
export const IMAGE_VARIABLES: Readonly<Record<string, string>> = {
  DB_DRIVER: 'hive.metastore.db.type',
  DEFAULT_FS: 'fs.defaultFS',
  HIVE_WAREHOUSE_PATH: 'hive.metastore.warehouse.dir',
  S3_ENDPOINT_URL: 'fs.s3a.endpoint',
};
