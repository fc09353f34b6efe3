// Transpiles src/ to dist/ file by file. Types are checked apart, by `npm run typecheck`.
import { cpSync, readdirSync, rmSync } from 'node:fs';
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
  format: 'esm',
  platform: 'node',
  target: 'node20',
  sourcemap: true,
});
cpSync('src/hs2/generated', 'dist/hs2/generated', { recursive: true });
