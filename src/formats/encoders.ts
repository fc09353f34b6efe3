// Every encoder, by name. Each loads when a worker first needs it.
import type { AvroWriteOptions } from './avro/writer.js';
import type { Encoder, EncoderContext } from './encoder.js';
import type { OrcWriteOptions } from './orc/options.js';
import type { RecordWriteOptions } from './sequence/options.js';
import type { TextWriteOptions } from './text/writer.js';

export type Writing =
  | { readonly codec: 'orc'; readonly options: OrcWriteOptions }
  | { readonly codec: 'avro'; readonly options: AvroWriteOptions }
  | { readonly codec: 'sequence' | 'rc'; readonly options: RecordWriteOptions }
  | { readonly codec: 'text'; readonly options: TextWriteOptions };

export async function loadEncoder(writing: Writing, context: EncoderContext): Promise<Encoder> {
  switch (writing.codec) {
    case 'orc':
      return (await import('./orc/writer.js')).orcEncoder(writing.options, context);
    case 'avro':
      return (await import('./avro/writer.js')).avroEncoder(writing.options, context);
    case 'sequence':
      return (await import('./sequence/writer.js')).sequenceEncoder(writing.options, context);
    case 'rc':
      return (await import('./rc/writer.js')).rcEncoder(writing.options, context);
    case 'text':
      return (await import('./text/writer.js')).textEncoder(writing.options, context);
  }
}

export const MIN_PART_BYTES = 4 << 20;

/** How many bytes of rows to put in a part. One of ORC is a stripe, unless the stripes are to be very small. */
export const partBytesOf = (writing: Writing): number =>
  Math.max(writing.codec === 'orc' ? writing.options.stripeBytes : 0, MIN_PART_BYTES);
