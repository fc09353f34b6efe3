import type { Codec } from '../codec.js';
import type { OrcReadOptions, OrcWriteOptions } from './options.js';
import { decodeOrc, orcSegments } from './reader.js';
import { encodeOrc } from './writer.js';

export const codec: Codec<OrcReadOptions, OrcWriteOptions> = {
  segments: orcSegments,
  decode: decodeOrc,
  encode: encodeOrc,
};
