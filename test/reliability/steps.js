// Runs a commit path with a fault at a chosen step, and holds what is left to the state before it or after it.
import assert from 'node:assert/strict';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { assertFlushedFirst, assertIntentFirst, assertTidy, filesIn, shapeOf } from './disk.js';

let databases = 0;

export class Trial {
  constructor(victim, { name, setup, statement }) {
    Object.assign(this, { victim, name, setup, statement });
  }

  /** Runs it with no fault, to learn both states and the number of `steps` that each fault can hit. */
  async rehearse() {
    const { victim } = this;
    await this.prepare();
    this.before = await this.state();
    const oldFiles = filesIn(this.directory);
    await victim.arm();
    await victim.client.execute(this.statement);
    const { trace } = await victim.arm();
    assertFlushedFirst(trace, oldFiles, filesIn(this.directory));
    if (this.name.startsWith('native')) assertIntentFirst(trace);
    const countWithout = (unaffected) => trace.filter(({ kind }) => kind !== unaffected).length;
    this.steps = { kill: countWithout('flush'), full: countWithout('remove') };
    this.trace = trace;
    this.after = await this.state();
    this.isSpent = true;
  }

  /** Tells whether the step was reached: a run that follows a failed one finds some directories made. */
  async kill(at, recoveryStep) {
    const { victim } = this;
    await this.prepare();
    await victim.arm({ fault: 'kill', at });
    const error = await this.attempt();
    // A statement that got through is killed after its answer.
    await victim.stop();
    const isUp = recoveryStep !== undefined && (await victim.start({ fault: 'kill', at: recoveryStep }));
    if (!isUp) await victim.start();
    if (error) assert.match(error.message, /disconnected/);
    await this.expectOneOf(error ? [this.before, this.after] : [this.after]);
    assertTidy(victim);
    return error !== undefined;
  }

  /** With no restart: the answer must be true at once, and the statement must work when there is space again. */
  async fill(at) {
    const { victim } = this;
    await this.prepare();
    await victim.arm({ fault: 'full', at });
    const error = await this.attempt();
    const { steps } = await victim.arm();
    if (error) assert.match(error.message, /no space left/);
    const isCommitted = !error || /is committed/.test(error.message);
    assert.deepEqual(await this.contents(), (isCommitted ? this.after : this.before).contents, error?.message);
    this.isSpent = isCommitted;
    return steps > at;
  }

  /** Follows `fill`. Nothing that the failures left may undo a later success, or outlast the next start. */
  async finish() {
    const { victim } = this;
    await this.prepare();
    await victim.client.execute(this.statement);
    await victim.stop();
    await victim.start();
    await this.expectOneOf([this.after]);
    assertTidy(victim);
  }

  async prepare() {
    const { client, warehouse } = this.victim;
    if (this.database && !this.isSpent) return client.run(`USE ${this.database}`);
    const spent = this.database ? [`DROP DATABASE ${this.database} CASCADE`] : [];
    this.database = `d${databases++}`;
    this.directory = path.join(warehouse, `${this.database}.db`);
    await client.run(...spent, `CREATE DATABASE ${this.database}`, `USE ${this.database}`, ...this.setup);
    this.isSpent = false;
  }

  attempt() {
    return this.victim.client.run(this.statement).catch((error) => error);
  }

  async expectOneOf(states) {
    const found = await this.state();
    this.isSpent = !isDeepStrictEqual(found, this.before);
    const likest = states.findLast(({ contents }) => isDeepStrictEqual(contents, found.contents)) ?? states[0];
    if (!states.some((state) => isDeepStrictEqual(state, found))) assert.deepEqual(found, likest);
  }

  async state() {
    return { contents: await this.contents(), files: shapeOf(this.directory) };
  }

  async contents() {
    const { client } = this.victim;
    await client.run(`USE ${this.database}`);
    const contents = {};
    for (const [table] of await client.rows('SHOW TABLES')) {
      const filtered = await client.rows(`SELECT p FROM ${table} WHERE v = 40`);
      const partitions = await client.rows(`SHOW PARTITIONS ${table}`).catch(() => 'none');
      // An index's own rows name files.
      const rows = (await client.rows(`SELECT * FROM ${table}`)).map((row) => row.join().replace(/file:[^,]*/, ''));
      const definition = (await client.rows(`SHOW CREATE TABLE ${table}`).catch(() => []))
        .flat()
        .filter((line) => /`v`|CHECK/.test(line));
      contents[table] = { rows: rows.sort(), filtered, partitions, definition };
    }
    return contents;
  }
}
