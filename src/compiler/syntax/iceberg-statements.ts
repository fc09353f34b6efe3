export type IcebergStatement = never;
