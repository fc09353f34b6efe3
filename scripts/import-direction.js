// An ESLint rule that holds the folders of src/ to the layers in docs/architecture.md.
import path from 'node:path';

const belowDriver = ['core', 'spi', 'fs', 'formats', 'catalog', 'functions', 'compiler', 'engine', 'storage'];
const MAY_IMPORT = {
  core: [],
  spi: ['core'],
  fs: ['core'],
  formats: ['core', 'fs'],
  metastore: ['core', 'spi', 'fs'],
  catalog: ['core', 'spi', 'fs'],
  functions: ['core', 'spi'],
  compiler: ['core', 'spi', 'functions'],
  engine: ['core', 'spi', 'functions', 'fs', 'formats'],
  storage: ['core', 'spi', 'fs', 'formats', 'catalog'],
  driver: belowDriver,
  session: ['driver', 'core'],
  hs2: ['session', 'driver', ...belowDriver],
  web: ['session', 'driver', ...belowDriver],
};

const sourceRoot = path.resolve(import.meta.dirname, '../src');
const foldersOf = (file) => path.relative(sourceRoot, file).split(path.sep);
/** The folders of storage/ that the driver reaches only through spi/ and the catalog. */
const FORMATS = ['native', 'indexes', 'iceberg', 'hudi', 'jdbc'];

export const importDirection = {
  meta: { type: 'problem', schema: [], messages: { against: '{{from}}/ may not import {{to}}/' } },
  create(context) {
    const [from] = foldersOf(context.filename);
    const allowed = MAY_IMPORT[from];
    const check = ({ source }) => {
      if (!allowed || typeof source?.value !== 'string' || !source.value.startsWith('.')) return;
      const [to, inner] = foldersOf(path.resolve(path.dirname(context.filename), source.value));
      if (to !== from && !allowed.includes(to))
        context.report({ node: source, messageId: 'against', data: { from, to } });
      if (from === 'driver' && to === 'storage' && FORMATS.includes(inner))
        context.report({ node: source, messageId: 'against', data: { from, to: `${to}/${inner}` } });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};
