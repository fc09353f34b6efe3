// A native table `t (s) PARTITIONED BY (p)` without a server around it.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Settings } from '../../dist/core/settings/settings.js';
import { Catalog } from '../../dist/catalog/catalog.js';
import { STRING } from '../../dist/core/data/types.js';
import { storedAs } from '../../dist/formats/hive-formats.js';
import { FileStore } from '../../dist/fs/file-store.js';
import { PathGuard } from '../../dist/fs/path-guard.js';
import { openStores } from '../../dist/metastore/open.js';
import { NativeHandler } from '../../dist/storage/native/handler.js';

export async function openStore(directory) {
  const warehouse = path.join(directory, 'warehouse');
  mkdirSync(warehouse, { recursive: true });
  const { metastore, state, close } = openStores([directory], warehouse);
  const guard = new PathGuard({ warehouse, writable: [], readable: [], forbidden: [] });
  const scratchDirectory = path.join(directory, 'scratch');
  const fileStore = new FileStore(guard, scratchDirectory);
  const catalog = new Catalog(metastore, state, fileStore);
  const handler = new NativeHandler({ catalog, guard, fileStore, scratchDirectory });
  await handler.recover();

  const name = { database: 'default', name: 't' };
  const [s, p] = ['s', 'p'].map((column) => ({ name: column, type: STRING }));
  const common = { owner: 'test', properties: new Map() };
  await metastore.createDatabase({ ...common, name: 'default', location: `file:${warehouse}` });
  const table = {
    ...{
      ...common,
      ...name,
      id: 't',
      version: 0,
      kind: 'table',
      isExternal: false,
      handler: 'native',
      location: `file:${warehouse}/t`,
    },
    ...{ columns: [s], partitionColumns: [], constraints: [], storage: storedAs('textfile') },
  };
  await handler.create({ table, partitionColumns: [p], partitionTransforms: [] });
  const open = async () => handler.open(await catalog.named(name), { settings: new Settings() });

  /** Overwrites each partition with one file of the given text. */
  async function write(texts) {
    const request = { columns: [s, p], overwrite: true, partition: new Map(), settings: new Settings() };
    const pending = await (await open()).beginWrite(request);
    try {
      mkdirSync(pending.target.directory);
      const files = Object.entries(texts).map(([partition, text]) => {
        const file = path.join(pending.target.directory, partition);
        writeFileSync(file, text);
        return { path: file, rows: 1, bytes: text.length, partition: [partition] };
      });
      await pending.commit(files);
    } finally {
      await pending.close();
    }
  }
  return { metastore, state, close, open, write, root: path.join(warehouse, 't') };
}
