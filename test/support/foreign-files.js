import { DuckDBInstance } from '@duckdb/node-api';

export async function writeParquet(file, query, options = '') {
  const duckdb = await (await DuckDBInstance.create()).connect();
  await duckdb.run(`COPY (${query}) TO '${file}' (FORMAT parquet ${options})`);
}

/** Puts the rows of a DuckDB query in the place of the first of an Iceberg table's files that passes `condition`. */
export async function replaceDataFile(client, table, query, options = '', condition = 'true') {
  const [[file]] = await client.rows(`SELECT file_path FROM default.${table}.files WHERE ${condition}`);
  await writeParquet(file.replace('file:', ''), query, options);
}
