// Every codec, by name. Each loads when a worker first needs it.
import type { Codec } from './codec.js';

const CODECS = {
  orc: async () => (await import('./orc/codec.js')).codec,
  avro: async () => (await import('./avro/codec.js')).codec,
  sequence: async () => (await import('./sequence/codec.js')).codec,
  rc: async () => (await import('./rc/codec.js')).codec,
  text: async () => (await import('./text/codec.js')).codec,
};

export type CodecName = keyof typeof CODECS;

type CodecOf<Name extends CodecName> = Awaited<ReturnType<(typeof CODECS)[Name]>>;

/** A codec with its options for reading. */
export type Reading = {
  [Name in CodecName]: { codec: Name; options: Parameters<CodecOf<Name>['decode']>[2] };
}[CodecName];

export const loadCodec = (name: CodecName): Promise<Codec<Reading['options']>> => CODECS[name]();
