// Transpiles src/ to dist/ file by file. Types are checked apart, by `npm run typecheck`.
import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

process.chdir(path.resolve(import.meta.dirname, '..'));
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: readdirSync('src', { recursive: true })
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
    .map((file) => path.join('src', file)),
  outdir: 'dist',
  outbase: 'src',
  // Node 20 loads CommonJS, above all that of the dependencies, in half the time that it takes through `import`.
  format: 'cjs',
  define: { 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename' },
  supported: { 'dynamic-import': false },
  logOverride: { 'empty-import-meta': 'error' },
  platform: 'node',
  target: 'node20',
  sourcemap: true,
});
cpSync('src/hs2/generated', 'dist/hs2/generated', { recursive: true });
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
