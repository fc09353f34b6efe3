// Transpiles src/ to dist/. Types are checked apart, by `npm run typecheck`.
import { isAscii } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

process.chdir(path.resolve(import.meta.dirname, '..'));
rmSync('dist', { recursive: true, force: true });

const BROWSER = path.join('src', 'web', 'browser');

const common = {
  // Node 20 loads CommonJS, above all that of the dependencies, in half the time that it takes through `import`.
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  supported: { 'dynamic-import': false },
  logOverride: { 'empty-import-meta': 'error' },
};

// File by file, for the library's entry, worker threads and tests.
const modules = build({
  ...common,
  entryPoints: readdirSync('src', { recursive: true })
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
    .map((file) => path.join('src', file))
    .filter((file) => !file.startsWith(BROWSER)),
  outdir: 'dist',
  outbase: 'src',
  define: { 'import.meta.dirname': '__dirname' },
  // esbuild exports through getters, which V8 does not inline; an import in a hot loop then costs a call.
  footer: { js: "module.exports = Object.defineProperty({ ...module.exports }, '__esModule', { value: true });" },
});

/** Inside the bundle, a module's directory stays that of its own file in dist/. */
const keepDirectories = {
  name: 'keep-directories',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, ({ path: file }) => {
      const directory = JSON.stringify(path.relative('src', path.dirname(file)));
      const contents = readFileSync(file, 'utf8').replaceAll(
        'import.meta.dirname',
        `require('node:path').join(__dirname, ${directory})`,
      );
      return { contents, loader: 'ts' };
    }),
};

/** Skep has its own transports, and those of the thrift package would load TLS and WebSockets at every start. */
const withoutThriftTransports = {
  name: 'without-thrift-transports',
  setup: ({ onLoad }) =>
    onLoad({ filter: /[\\/]thrift[\\/](\w+_)?(connection|server)\.js$/ }, () => ({ contents: '' })),
};

// The command as one file, with the packages that every start loads: finding and compiling files is most of its time.
const BUNDLED = ['@duckdb/node-api', 'avsc', 'pino', 'thrift'];
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const command = build({
  ...common,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/skep.js',
  bundle: true,
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  plugins: [keepDirectories, withoutThriftTransports],
  // V8 keeps the text for as long as the server runs, and bin/skep.cjs would need a second copy to wrap it.
  minifyWhitespace: true,
  lineLimit: 200,
  banner: { js: '(function (require, __dirname) {' },
  footer: { js: '})' },
  metafile: true,
});

/** The licences of the bundled packages ask that their text goes with every copy. */
function licencesOf({ inputs }) {
  const folders = Object.keys(inputs).flatMap((file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const sections = [...new Set(folders)].sort().map((folder) => {
    const read = (file) => readFileSync(path.join(folder, file), 'utf8');
    const { name, version } = JSON.parse(read('package.json'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file`);
    return [`=== ${name} ${version} ===`, ...files.map(read)].join('\n\n');
  });
  return ['skep.js holds code of these packages.\n', ...sections].join('\n');
}

const page = build({
  entryPoints: ['index.html', 'main.ts', 'style.css', 'icon.svg'].map((file) => path.join(BROWSER, file)),
  outdir: 'dist/web/browser',
  bundle: true,
  format: 'esm',
  loader: { '.html': 'copy', '.svg': 'copy' },
});

const [{ metafile }] = await Promise.all([command, modules, page]);
if (!isAscii(readFileSync('dist/skep.js'))) throw new Error('The bundle is read as ASCII: use \\u in patterns');
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(metafile));
cpSync('src/hs2/generated', 'dist/hs2/generated', { recursive: true });
cpSync('src/library.ts', 'dist/index.d.ts');
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
// The command works without the cache, so a failure here is none of the build.
spawnSync(process.execPath, ['scripts/cache-code.cjs'], { stdio: 'ignore' });
