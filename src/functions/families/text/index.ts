import type { Families } from '../../definition.js';
import { digests } from './digests.js';
import { encodings } from './encodings.js';
import { formats } from './formats.js';
import { hashes } from './hashes.js';
import { inFile } from './in-file.js';
import { joining } from './joining.js';
import { json } from './json.js';
import { letterCase } from './letter-case.js';
import { masks } from './masks.js';
import { measuring } from './measuring.js';
import { patterns } from './patterns.js';
import { rewriting } from './rewriting.js';
import { searching } from './searching.js';
import { similarity } from './similarity.js';
import { slicing } from './slicing.js';
import { splitting } from './splitting.js';
import { textMaps } from './text-maps.js';
import { urls } from './urls.js';
import { xml } from './xml.js';

export const TEXT: Families = {
  Strings: [
    joining,
    slicing,
    letterCase,
    measuring,
    searching,
    inFile,
    rewriting,
    textMaps,
    splitting,
    similarity,
    formats,
  ].flat(),
  Patterns: patterns,
  Encodings: encodings,
  'JSON, XML and URLs': [...json, ...xml, ...urls],
  'Hashes and encryption': [...hashes, ...digests],
  Masking: masks,
};
