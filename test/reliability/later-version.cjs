// Skep as a later version would be: with two more steps of migration, the first of which spoils what the second mends.
const { METASTORE_MIGRATIONS } = require('../../dist/metastore/migrations.js');

const scripts = [
  // With so small a cache, pages reach the disk before the commit.
  `PRAGMA cache_size = 1;
   CREATE TABLE later AS SELECT id, definition, randomblob(100000) AS filler FROM relations;
   UPDATE relations SET definition = '{}';`,
  `UPDATE relations SET definition = (SELECT definition FROM later WHERE later.id = relations.id);`,
];
for (const script of scripts) METASTORE_MIGRATIONS.push(({ metastore }) => metastore.exec(script));
require('../../dist/cli/main.js');
