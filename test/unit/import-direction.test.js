import assert from 'node:assert/strict';
import { Linter } from 'eslint';
import { importDirection } from '../../scripts/import-direction.js';

describe('the import-direction rule', () => {
  const config = { plugins: { skep: { rules: { direction: importDirection } } }, rules: { 'skep/direction': 'error' } };
  const problems = (file, code) => new Linter().verify(code, config, file).map(({ message }) => message);

  it('allows imports downwards only', () => {
    assert.deepEqual(
      problems('src/storage/iceberg/a.js', "import '../../fs/b.js'; import '../c.js'; import 'avsc';"),
      [],
    );
    assert.deepEqual(problems('src/storage/iceberg/a.js', "import('../../engine/b.js')"), [
      'storage/ may not import engine/',
    ]);
  });

  it('keeps the driver out of the folders of table formats', () => {
    assert.deepEqual(problems('src/driver/a.js', "import '../storage/registry.js'; import '../storage/native/b.js';"), [
      'driver/ may not import storage/native/',
    ]);
  });
});
