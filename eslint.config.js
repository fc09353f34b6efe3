import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import { importDirection } from './scripts/import-direction.js';

export default tseslint.config(
  { ignores: ['dist', '.cache', 'skep-data', 'src/hs2/generated'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, linterOptions: { noInlineConfig: true } },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { skep: { rules: { 'import-direction': importDirection } } },
    rules: {
      'skep/import-direction': 'error',
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
);
