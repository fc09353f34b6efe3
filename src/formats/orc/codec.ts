import type { Codec } from '../codec.js';
import type { OrcReadOptions } from './options.js';
import { decodeOrc, orcSegments } from './reader.js';

export const codec: Codec<OrcReadOptions> = {
  segments: orcSegments,
  decode: decodeOrc,
};
