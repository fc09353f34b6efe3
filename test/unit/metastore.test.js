import assert from 'node:assert/strict';
import { Connection } from '../../dist/metastore/connection.js';

describe('metastore migrations', () => {
  const scripts = ['CREATE TABLE t (a); INSERT INTO t VALUES (1)', 'ALTER TABLE t ADD COLUMN b DEFAULT 2'];
  const migrate = (db, some) => db.migrate(some.map((script) => () => db.exec(script)));
  const atVersion = (version) => {
    const db = new Connection(':memory:');
    migrate(db, scripts.slice(0, version));
    return db;
  };

  it('runs only the steps that are missing', () => {
    const db = atVersion(1);
    migrate(db, scripts);
    assert.deepEqual(db.all('SELECT * FROM t'), [{ a: 1, b: 2 }]);
  });

  it('changes nothing when a step fails', () => {
    const db = atVersion(1);
    assert.throws(() => migrate(db, [...scripts, 'NOT SQL']), /syntax error/);
    assert.deepEqual([db.knownVersion(scripts), db.all('SELECT * FROM t')], [1, [{ a: 1 }]]);
  });

  it('refuses a schema from a later release', () => {
    assert.throws(() => migrate(atVersion(2), scripts.slice(0, 1)), /schema version 2 and this Skep knows 1/);
  });

  it('flushes through to the drive, which macOS does only when asked', () => {
    assert.deepEqual(atVersion(1).all('PRAGMA fullfsync'), [{ fullfsync: 1 }]);
  });
});
