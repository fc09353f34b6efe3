import assert from 'node:assert/strict';
import Sqlite from 'better-sqlite3';
import { migrate } from '../../dist/metastore/migrations.js';

describe('metastore migrations', () => {
  const steps = ['CREATE TABLE t (a); INSERT INTO t VALUES (1)', 'ALTER TABLE t ADD COLUMN b DEFAULT 2'];
  const atVersion = (version) => {
    const db = new Sqlite(':memory:');
    migrate(db, steps.slice(0, version));
    return db;
  };

  it('runs only the steps that are missing', () => {
    const db = atVersion(1);
    migrate(db, steps);
    assert.deepEqual(db.prepare('SELECT * FROM t').all(), [{ a: 1, b: 2 }]);
  });

  it('changes nothing when a step fails', () => {
    const db = atVersion(1);
    assert.throws(() => migrate(db, [...steps, 'NOT SQL']), /syntax error/);
    assert.deepEqual(
      [db.pragma('user_version', { simple: true }), db.prepare('SELECT * FROM t').all()],
      [1, [{ a: 1 }]],
    );
  });

  it('refuses a schema from a later release', () => {
    assert.throws(() => migrate(atVersion(2), steps.slice(0, 1)), /schema version 2 and this Skep knows 1/);
  });
});
