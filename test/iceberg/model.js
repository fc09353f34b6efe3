// Random changes to an Iceberg table, each with its effect on rows that are kept in memory.
import fc from 'fast-check';

const WORDS = [null, '', 'a', 'a/b c', 'é😀', 'z'.repeat(17), `${'z'.repeat(17)}a`];
const TIMES = [null, '1969-12-31 23:59:59', '1970-01-01 00:00:00', '2024-01-31 23:00:00', '2024-02-01 00:00:00'];
const SPECS = [
  '',
  'bucket(3, id)',
  'month(ts), truncate(20, id)',
  'day(ts)',
  'WORD',
  'truncate(1, WORD), hour(ts)',
  'bucket(2, WORD), year(ts)',
];
const FUTURE = "'2999-01-01 00:00:00'";

const quoted = (value) => (value === null ? 'NULL' : typeof value === 'string' ? `'${value}'` : String(value));
const isBetween = (value, low, high) => value !== null && value >= low && value <= high;

export class Model {
  rows = [];
  /** The name of the string column, which gets renamed, and of the columns that come and go. */
  word = 'word';
  extras = [];
  tags = new Map();
  nextId = -20;
  step = 0;

  constructor(table, { seed, version, formats }) {
    Object.assign(this, { table, version, formats });
    this.draws = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 20_000 });
  }

  pick(items) {
    return items[this.draws.pop() % items.length];
  }

  /** Its statement, and a test of a row that means the same. */
  condition() {
    const low = this.pick([...this.rows.map(({ id }) => id), 0]);
    const [high, word, time] = [low + this.pick([0, 2, 9]), this.pick(WORDS.slice(1)), this.pick(TIMES.slice(1))];
    return this.pick([
      [`id >= ${low} AND id <= ${high}`, ({ id }) => isBetween(id, low, high)],
      [`id = ${low}`, ({ id }) => id === low],
      [`${this.word} = '${word}'`, (row) => row.word === word],
      [`${this.word} IS NULL`, (row) => row.word === null],
      [`ts < '${time}'`, ({ ts }) => ts !== null && ts < time],
      [`ts >= '${time}' AND id != ${low}`, ({ ts, id }) => ts !== null && ts >= time && id !== low],
    ]);
  }

  newRow(id = this.nextId++) {
    const extras = Object.fromEntries(this.extras.map((name) => [name, this.step]));
    return { id, amount: this.pick([0, 1, 2]), word: this.pick(WORDS), ts: this.pick(TIMES), ...extras };
  }

  cells(row) {
    return [row.id, row.amount, row.word, row.ts, ...this.extras.map((name) => row[name] ?? null)];
  }

  /** The rows as `SELECT *` should give them, in the order of their ids. */
  expected(test = () => true) {
    return this.rows
      .filter(test)
      .sort((a, b) => a.id - b.id)
      .map((row) => this.cells(row));
  }

  create() {
    const properties = `'format-version' = '${this.version}', 'commit.manifest.min-count-to-merge' = '3'`;
    return `CREATE TABLE ${this.table} (id INT, amount INT, word STRING, ts TIMESTAMP) STORED BY ICEBERG TBLPROPERTIES (${properties})`;
  }

  /** Changes the model, and gives the statement that should do the same, with the rows it should count. */
  next() {
    this.step++;
    const changes = ['insert', 'insert', 'delete', 'update', 'merge'];
    const others = ['respec', 'respec', 'evolve', 'configure', 'configure', 'upkeep', 'history'];
    const [statement, count] = [
      this[this.rows.length < 4 ? 'insert' : this.pick([...changes, ...changes, ...others])](),
    ].flat();
    return { statement, count };
  }

  insert() {
    const rows = Array.from({ length: this.pick([1, 6, 12]) }, () => this.newRow());
    this.rows = [...this.rows, ...rows];
    return [`INSERT INTO ${this.table} VALUES ${rows.map((row) => `(${this.cells(row).map(quoted)})`)}`, rows.length];
  }

  delete() {
    const [condition, test] = this.condition();
    const count = this.rows.filter(test).length;
    this.rows = this.rows.filter((row) => !test(row));
    return [`DELETE FROM ${this.table} WHERE ${condition}`, count];
  }

  update() {
    const [[condition, test], ts] = [this.condition(), this.pick(TIMES)];
    const count = this.rows.filter(test).length;
    this.rows = this.rows.map((row) => (test(row) ? { ...row, ts, amount: row.amount + 1 } : row));
    return [`UPDATE ${this.table} SET amount = amount + 1, ts = ${quoted(ts)} WHERE ${condition}`, count];
  }

  merge() {
    const ids = [...new Set([this.pick(this.rows).id, this.pick(this.rows).id, this.pick(this.rows).id])];
    const fresh = { id: this.nextId++, amount: 7, word: null, ts: null };
    const changed = (row) => (!ids.includes(row.id) ? row : row.amount === 0 ? [] : { ...row, word: 'a' });
    this.rows = [...this.rows.flatMap(changed), fresh];
    const source = `(VALUES ${[...ids, fresh.id].map((id) => `(${id})`)}) s (k)`;
    const clauses = `WHEN MATCHED AND amount = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET ${this.word} = 'a'
      WHEN NOT MATCHED THEN INSERT (id, amount) VALUES (k, 7)`;
    return [`MERGE INTO ${this.table} USING ${source} ON id = k ${clauses}`, ids.length + 1];
  }

  respec() {
    return `ALTER TABLE ${this.table} SET PARTITION SPEC (${this.pick(SPECS).replace('WORD', this.word)})`;
  }

  evolve() {
    const alter = `ALTER TABLE ${this.table}`;
    const choice = this.pick(['rename', 'widen', 'extra', 'extra']);
    if (choice === 'widen') return `${alter} CHANGE id id BIGINT`;
    if (choice === 'rename') return `${alter} CHANGE ${this.word} ${(this.word = `word${this.step}`)} STRING`;
    // The name comes back as a new column, without the old one's values.
    const forget = (rows) => rows.map((row) => ({ ...row, extra: null }));
    [this.rows, this.tags] = [forget(this.rows), new Map([...this.tags].map(([tag, rows]) => [tag, forget(rows)]))];
    this.extras = this.extras.length > 0 ? [] : ['extra'];
    return this.extras.length > 0 ? `${alter} ADD COLUMNS (extra INT)` : `${alter} DROP COLUMN extra`;
  }

  configure() {
    const mode = this.pick(['copy-on-write', 'merge-on-read']);
    const choice = this.pick(['mode', 'format', 'format', 'order', 'upgrade']);
    if (choice === 'order') return `ALTER TABLE ${this.table} SET WRITE ORDERED BY amount DESC, ts`;
    if (choice === 'upgrade') this.version = Math.min(3, this.version + 1);
    const properties = {
      mode: ['delete', 'update', 'merge'].map((operation) => `'write.${operation}.mode' = '${mode}'`),
      format: `'write.format.default' = '${this.pick(this.formats)}'`,
      upgrade: `'format-version' = '${this.version}'`,
    };
    return `ALTER TABLE ${this.table} SET TBLPROPERTIES (${properties[choice]})`;
  }

  upkeep() {
    return this.pick([
      `OPTIMIZE TABLE ${this.table} REWRITE DATA`,
      `OPTIMIZE TABLE ${this.table} REWRITE DATA WHERE ${this.condition()[0]}`,
      `ALTER TABLE ${this.table} EXECUTE EXPIRE_SNAPSHOTS(${FUTURE})`,
      `ALTER TABLE ${this.table} EXECUTE DELETE ORPHAN-FILES OLDER THAN (${FUTURE})`,
      `ALTER TABLE ${this.table} EXECUTE REWRITE_MANIFESTS`,
    ]);
  }

  history() {
    const tag = this.pick([undefined, ...this.tags.keys()]);
    if (tag) this.rows = this.tags.get(tag);
    else this.tags.set(`tag${this.step}`, this.rows);
    return `ALTER TABLE ${this.table} ${tag ? `EXECUTE SET_CURRENT_SNAPSHOT('${tag}')` : `CREATE TAG tag${this.step}`}`;
  }
}

/** Rows from any engine, in the form and order of `Model.expected`. */
export const comparable = (rows) =>
  rows.map((row) => row.map((cell) => (typeof cell === 'bigint' ? Number(cell) : cell))).sort(([a], [b]) => a - b);
