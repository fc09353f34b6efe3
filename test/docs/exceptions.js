// The fenced blocks that `examples.test.js` does not run. Every other one must run.

/** `test/interop/docs.test.js` runs the blocks with this reason. */
export const NEEDS_PEER = 'needs another program';
export const DEVELOPS_SKEP = 'builds, tests or measures the checkout; the scripts and files that it names must exist';
const SYNOPSIS = 'a synopsis; other tests run its forms';
const SPARK = 'needs Spark; the Spark tests in test/interop use the same settings';

/** A page, or any; what the block's text matches; the reason. */
export const EXCEPTIONS = [
  ['*', /^(npm (ci|run|test)|npx mocha|node (bench|test)\/)/m, DEVELOPS_SKEP],
  ['*', /^docker /, 'needs Docker; test/interop/image.test.js does the same with buildah'],
  ['CONTRIBUTING.md', /^\/\/ src\//, 'a part of a source file'],
  ['docs/architecture.md', /^client ──►|^SQL commands ─/, 'a diagram'],
  ['docs/catalogs.md', /^spark\.sql\./, SPARK],
  ['docs/catalogs.md', /load_catalog/, NEEDS_PEER],
  ['docs/clients.md', /DBSQLClient/, NEEDS_PEER],
  ['docs/iceberg.md', /^CREATE \[EXTERNAL\]|^ALTER TABLE t CREATE \[|^OPTIMIZE TABLE t /, SYNOPSIS],
  ['docs/indexes.md', /^CREATE INDEX name/, SYNOPSIS],
  ['docs/installing.md', /^npm install /m, 'needs the npm registry; test/interop/install.test.js installs both ways'],
  ['docs/jdbc.md', /jdbc:postgresql:/, NEEDS_PEER],
  ['docs/spark.md', /sc:\/\/|^Engine: |^spark\./, SPARK],
];

export const covers = ([page, pattern], block) => ['*', block.page].includes(page) && pattern.test(block.text);

export const reasonAgainst = (block) => EXCEPTIONS.find((exception) => covers(exception, block))?.[2];
