import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { SETTINGS } from '../../dist/core/settings/definitions.js';
import { projectRoot } from '../support/server.js';
import { PAGES, proseOf } from './markdown.js';

const exists = (file) => existsSync(path.join(projectRoot, file));

const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** Each match of `pattern` in the pages' prose whose groups fail `isRight`. */
const wrong = (pattern, isRight) =>
  PAGES.flatMap((page) =>
    [...proseOf(page).matchAll(pattern)]
      .filter(([, ...groups]) => !isRight(...groups, page))
      .map(([text]) => `${page}: ${text}`),
  );

describe('the docs', () => {
  it('link only to files and headings that exist', () => {
    const leadsSomewhere = (file, anchor, page) => {
      const target = file === '' ? page : path.join(path.dirname(page), file);
      return exists(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
    };
    assert.deepEqual(wrong(/\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)/g, leadsSomewhere), []);
  });

  it('name only source files that exist', () => {
    const isSource = (file) => ['.', 'src'].some((folder) => exists(path.join(folder, file)));
    assert.deepEqual(wrong(/`(?:node )?(\w[\w-]*\/[\w./-]+\.(?:ts|c?js|slt))[` ]/g, isSource), []);
  });

  it("name only settings of Skep's own that exist", () => {
    // The keys of clustering, of name mappings and of a JDBC table's columns are table properties.
    const isKnown = (key) => key in SETTINGS || /^skep\.(clustering\.|name-mapping\.|jdbc\.(columns|exact)$)/.test(key);
    assert.deepEqual(wrong(/`(skep(?:\.[\w-]+){2,})[`=]/g, isKnown), []);
  });
});
