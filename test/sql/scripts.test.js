import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { runScript } from '../support/script.js';
import { temporaryDirectory, useServer } from '../support/server.js';

describe('SQL scripts', () => {
  const fixture = useServer({ hiveconf: { 'hive.local.time.zone': 'UTC' } });
  const scripts = readdirSync(import.meta.dirname, { recursive: true }).filter((name) => name.endsWith('.slt'));

  for (const name of scripts.sort()) {
    it(name, async () => {
      const database = name.replace('.slt', '').replace(/\W/g, '_');
      const client = await fixture.connect();
      await client.run(`CREATE DATABASE \`${database}\``, `USE \`${database}\``);
      const text = readFileSync(path.join(import.meta.dirname, name), 'utf8');
      await runScript(text, client, { directory: temporaryDirectory(), database });
    });
  }
});
