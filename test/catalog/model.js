// Random statements on tables of all formats that share and nest their directories, and the rows that each must then have.
//
// The model knows rows, not files. A statement changes its own table as SQL says. It changes another only where a native
// table was declared over the very directory that is written, and then it may take rows only from an external one.
import assert from 'node:assert/strict';
import path from 'node:path';
import { seeded } from '../reliability/writers.js';
import { DELETE_ORPHANS, EXPIRE, FORMATS, locationOf } from './support.js';

const NAMES = ['a', 'b', 'c', 'd', 'e'];
const VALUES = [1, 2, 3];
/** The key of the one part of a table without partitions. */
const WHOLE = 0;

const isWithin = (inner, outer) => `${inner}/`.startsWith(`${outer}/`);
/** A listing passes over hidden directories. */
const reads = (outer, inner) => isWithin(inner, outer) && !/\/[._]/.test(inner.slice(outer.length));
const owns = (table) => !table.isExternal || table.purges;

export class Model {
  /** By name. Each has `parts`, a Map from partition value to `{ ids, directory }`. Directories are below the warehouse. */
  tables = new Map();
  /** Directories with Iceberg's or Hudi's metadata, which a native table must not be declared over. */
  tracked = [];
  log = [];
  outcomes = {};
  lastId = 0;

  constructor(fixture, seed) {
    this.fixture = fixture;
    this.random = seeded(seed);
  }

  pick = (items) => items[this.random(items.length)];
  chance = (percent) => this.random(100) < percent;
  absolute = (directory) => this.fixture.warehouse + directory;

  async directoryOf(tableOrPartition) {
    const location = await locationOf(this.fixture.client, tableOrPartition);
    assert.ok(isWithin(location, this.fixture.warehouse), location);
    return location.slice(this.fixture.warehouse.length);
  }

  /** False if it is refused, which it may only be by naming a table that is in the way. */
  async attempt(kind, statement) {
    this.log.push(statement);
    const error = await this.fixture.client.run(statement).catch((failure) => failure);
    const outcome = `${kind}${error ? ' refused' : ''}`;
    this.outcomes[outcome] = (this.outcomes[outcome] ?? 0) + 1;
    if (!error) return true;
    this.log.push(`-- ${error.message}`);
    const [, named] = /table default\.(\w)\b/.exec(error.message) ?? [];
    // Hive too refuses to move a partition onto a directory that is there.
    if (
      !this.tables.has(named) &&
      !(/ PARTITION .* (RENAME|WITH)/.test(statement) && /New location .* already exists/.test(error.message))
    )
      throw error;
    return false;
  }

  nativeParts = () =>
    [...this.tables.values()]
      .filter(({ format }) => format === 'native')
      .flatMap((table) => [...table.parts.values()].map((part) => ({ table, part })));

  /** The directory of a table or partition, or a new one in or around it. */
  someDirectory({ forNative }) {
    const used = [
      ...[...this.tables.values()].map(({ directory }) => directory),
      ...this.nativeParts().map(({ part }) => part.directory),
    ];
    const fresh = `/x${++this.lastId}`;
    const base = this.pick(used) ?? fresh;
    const directory = this.pick([base, base, base + fresh, `${fresh}/inner`, path.dirname(base)]);
    return directory === '/' || (forNative && this.tracked.some((each) => isWithin(each, directory)))
      ? fresh
      : directory;
  }

  async idsOf(table, value) {
    const rows = await this.fixture.client.rows(
      `SELECT id FROM ${table.name}${value === WHOLE ? '' : ` WHERE p = ${value}`}`,
    );
    return rows.flat();
  }

  /** A part that has just come to be, with the rows `ids`. Only one that may take files which were there can have more. */
  async addPart(table, value, ids, { hasLocation = false } = {}) {
    const part = { ids };
    table.parts.set(value, part);
    if (table.format !== 'native') return part;
    part.directory = await this.directoryOf(value === WHOLE ? table.name : `${table.name} PARTITION (p = ${value})`);
    if (!hasLocation && !(value !== WHOLE && table.mayFindFiles)) return part;
    part.ids = await this.idsOf(table, value);
    assert.deepEqual(
      ids.filter((id) => !part.ids.includes(id)),
      [],
    );
    return part;
  }

  /** What other parts see of a write to the directory of `written`. */
  spread(written, removed, added, mayLose = (table) => !owns(table)) {
    for (const { table, part } of written.directory ? this.nativeParts() : []) {
      if (part === written || !reads(part.directory, written.directory)) continue;
      const kept = part.ids.filter((id) => !removed.includes(id));
      assert.ok(kept.length === part.ids.length || mayLose(table), `${table.name} was damaged`);
      part.ids = [...kept, ...added];
    }
  }

  async create() {
    const name = this.pick(NAMES.filter((each) => !this.tables.has(each)));
    if (!name) return;
    const format = this.pick(['native', 'native', 'native', 'iceberg', 'hudi']);
    const [isExternal, isPartitioned] = [this.chance(40), this.chance(50)];
    const given = this.chance(40) ? this.someDirectory({ forNative: format === 'native' }) : undefined;
    // Columns with the location of a Hudi table declare that table again.
    if (format === 'hudi' && this.tracked.includes(given)) return;
    const clauses = [
      isPartitioned ? 'PARTITIONED BY (p INT)' : '',
      FORMATS[format],
      given ? `LOCATION '${this.absolute(given)}'` : '',
    ];
    if (
      !(await this.attempt(
        'create',
        `CREATE ${isExternal ? 'EXTERNAL ' : ''}TABLE ${name} (id INT) ${clauses.join(' ')}`,
      ))
    )
      return;
    const table = {
      name,
      format,
      isExternal,
      isPartitioned,
      parts: new Map(),
      mayFindFiles: isExternal || given !== undefined,
    };
    table.directory = await this.directoryOf(name);
    if (!given)
      for (const other of this.tables.values())
        assert.ok(!isWithin(other.directory, table.directory), `${other.name} has its directory`);
    if (format !== 'native') this.tracked.push(table.directory);
    this.tables.set(name, table);
    if (!isPartitioned) await this.addPart(table, WHOLE, [], { hasLocation: given !== undefined });
  }

  async write(table, overwrites) {
    const [value, id] = [table.isPartitioned ? this.pick(VALUES) : WHOLE, ++this.lastId];
    const row = table.isPartitioned ? `(${id}, ${value})` : `(${id})`;
    if (
      !(await this.attempt(
        overwrites ? 'overwrite' : 'insert',
        `INSERT ${overwrites ? 'OVERWRITE' : 'INTO'} TABLE ${table.name} VALUES ${row}`,
      ))
    )
      return;
    const old = table.parts.get(value);
    const part = old ?? (await this.addPart(table, value, [id]));
    // A new partition replaces whatever its directory had, which the tables over that directory showed.
    const found = old?.ids ?? (table.mayFindFiles && overwrites ? await this.lostBy(part) : []);
    this.spread(part, overwrites ? found : [], [id], (other) => other === table || !owns(other));
    if (old) part.ids = [...(overwrites ? [] : part.ids), id];
  }

  async lostBy({ directory }) {
    const lost = [];
    for (const { table, part } of this.nativeParts().filter((each) => reads(each.part.directory, directory))) {
      const now = await this.idsOf(table, [...table.parts].find(([, each]) => each === part)[0]);
      lost.push(...part.ids.filter((id) => !now.includes(id)));
    }
    return lost;
  }

  insert = (table) => this.write(table, false);
  overwrite = (table) => this.write(table, true);

  async overwriteDirectory() {
    const { part } = this.pick(this.nativeParts()) ?? {};
    if (!part) return;
    const [id, removed] = [++this.lastId, part.ids];
    if (
      !(await this.attempt(
        'overwrite directory',
        `INSERT OVERWRITE DIRECTORY '${this.absolute(part.directory)}' STORED AS PARQUET SELECT ${id}`,
      ))
    )
      return;
    const inner = this.nativeParts().filter(
      (each) => each.part.directory !== part.directory && reads(part.directory, each.part.directory),
    );
    for (const each of inner) each.part.ids = [];
    // Parquet's columns are found by name, and a directory's are `_col0` and so on.
    this.spread({ directory: part.directory }, removed, [null], ({ isExternal }) => isExternal);
    const back = `INSERT OVERWRITE DIRECTORY '${this.absolute(part.directory)}' STORED AS PARQUET SELECT 1 WHERE false`;
    await this.verify();
    assert.ok(await this.attempt('overwrite directory', back));
    this.spread({ directory: part.directory }, [null], [], ({ isExternal }) => isExternal);
  }

  async rename(table) {
    const name = this.pick(NAMES.filter((each) => !this.tables.has(each)));
    if (!name || !(await this.attempt('rename', `ALTER TABLE ${table.name} RENAME TO ${name}`))) return;
    this.tables.delete(table.name);
    this.tables.set((table.name = name), table);
    const [from, to] = [table.directory, await this.directoryOf(name)];
    for (const each of [table, ...table.parts.values()])
      if (each.directory && isWithin(each.directory, from)) each.directory = to + each.directory.slice(from.length);
    if (from !== to)
      this.tracked.push(
        ...this.tracked.filter((each) => isWithin(each, from)).map((each) => to + each.slice(from.length)),
      );
  }

  async convert(table) {
    if (table.format !== 'native' || !(await this.attempt('convert', `ALTER TABLE ${table.name} CONVERT TO ICEBERG`)))
      return;
    table.format = 'iceberg';
    for (const part of table.parts.values()) delete part.directory;
    this.tracked.push(table.directory);
  }

  async changeOwnership(table) {
    const [isExternal, purges] = [this.chance(50), this.chance(40)];
    const properties = `'EXTERNAL' = '${String(isExternal).toUpperCase()}', 'external.table.purge' = '${purges}'`;
    if (!(await this.attempt('ownership', `ALTER TABLE ${table.name} SET TBLPROPERTIES (${properties})`))) return;
    Object.assign(table, { isExternal, purges });
    table.mayFindFiles ||= !owns(table);
  }

  async addPartition(table) {
    const value = this.pick(VALUES);
    if (table.format !== 'native' || !table.isPartitioned || table.parts.has(value)) return;
    const given = this.chance(60) ? this.someDirectory({ forNative: true }) : undefined;
    const statement = `ALTER TABLE ${table.name} ADD PARTITION (p = ${value})${given ? ` LOCATION '${this.absolute(given)}'` : ''}`;
    if (await this.attempt('add partition', statement))
      await this.addPart(table, value, [], { hasLocation: given !== undefined });
  }

  async dropPartition(table) {
    const value = this.pick([...table.parts.keys()]);
    if (
      value &&
      (await this.attempt('drop partition', `ALTER TABLE ${table.name} DROP IF EXISTS PARTITION (p = ${value})`))
    )
      table.parts.delete(value);
  }

  /** To another value, or to another table. */
  async movePartition(table) {
    const from = this.pick([...table.parts.keys()]);
    const target = this.pick(
      [...this.tables.values()].filter((each) => each.format === 'native' && each.isPartitioned),
    );
    const to = target === table ? this.pick(VALUES) : from;
    if (table.format !== 'native' || !from || target.parts.has(to)) return;
    const statement =
      target === table
        ? `ALTER TABLE ${table.name} PARTITION (p = ${from}) RENAME TO PARTITION (p = ${to})`
        : `ALTER TABLE ${target.name} EXCHANGE PARTITION (p = ${from}) WITH TABLE ${table.name}`;
    if (!(await this.attempt('move partition', statement))) return;
    const { ids, directory } = table.parts.get(from);
    table.parts.delete(from);
    const part = await this.addPart(target, to, ids);
    if (part.directory !== directory) this.spread(part, [], ids);
  }

  async redirect(table) {
    if (table.format !== 'iceberg') return;
    const directory = this.someDirectory({ forNative: false });
    const statement = `ALTER TABLE ${table.name} SET TBLPROPERTIES ('write.data.path' = '${this.absolute(directory)}')`;
    if (await this.attempt('redirect', statement)) this.tracked.push(directory);
  }

  async upkeep(table) {
    const { name } = table;
    await this.fixture.client.run('SET hive.msck.path.validation=skip');
    const optimize = `OPTIMIZE TABLE ${name} REWRITE DATA`;
    const statements = {
      native: [
        table.isPartitioned
          ? `MSCK REPAIR TABLE ${name} ${table.mayFindFiles ? 'DROP' : 'SYNC'} PARTITIONS`
          : `ANALYZE TABLE ${name} COMPUTE STATISTICS`,
      ],
      iceberg: [optimize, `ALTER TABLE ${name} ${EXPIRE}`, `ALTER TABLE ${name} ${DELETE_ORPHANS}`],
      hudi: [optimize, `CALL run_clean(table => '${name}', retain_commits => 1)`],
    };
    for (const statement of statements[table.format]) await this.attempt('upkeep', statement);
  }

  async drop(table) {
    if (await this.attempt('drop', `DROP TABLE ${table.name}`)) this.tables.delete(table.name);
  }

  async step() {
    const kind = this.pick([
      ...[
        'create',
        'create',
        'create',
        'insert',
        'insert',
        'insert',
        'insert',
        'overwrite',
        'overwrite',
        'overwriteDirectory',
      ],
      ...[
        'rename',
        'convert',
        'changeOwnership',
        'addPartition',
        'addPartition',
        'dropPartition',
        'movePartition',
        'redirect',
        'upkeep',
        'drop',
      ],
    ]);
    const table = this.pick([...this.tables.values()]);
    await (table ? this[kind](table) : this.create());
  }

  async verify() {
    const { client } = this.fixture;
    assert.deepEqual((await client.rows('SHOW TABLES')).flat(), [...this.tables.keys()].sort());
    for (const table of this.tables.values()) {
      const expected = [...table.parts].flatMap(([value, { ids }]) => ids.map((id) => `${id} ${value}`));
      const rows = await client.rows(`SELECT id, ${table.isPartitioned ? 'p' : WHOLE} FROM ${table.name}`);
      assert.deepEqual(
        rows.map(([id, value]) => `${id} ${value}`).sort(),
        expected.sort(),
        `the rows of ${table.name}`,
      );
      assert.deepEqual(await client.rows(`SELECT count(*) FROM ${table.name}`), [[BigInt(rows.length)]]);
    }
  }
}
