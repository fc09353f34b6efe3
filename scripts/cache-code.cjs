// Runs a statement, and saves the code that V8 compiled on the way for bin/skep.cjs to start from.
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const directory = mkdtempSync(path.join(os.tmpdir(), 'skep-build-'));
// So that the builder's own configuration plays no part.
process.env = { HIVE_CONF_DIR: path.join(directory, 'conf') };
process.argv.splice(2, Infinity, 'sql', '--data-dir', path.join(directory, 'data'), '-e', 'SELECT 1 + 1');
const { script, cacheFile } = require('../bin/skep.cjs');
process.once('exit', () => {
  writeFileSync(cacheFile, script.createCachedData());
  rmSync(directory, { recursive: true, force: true });
});
