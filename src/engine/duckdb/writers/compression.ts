import type { Settings } from '../../../core/settings/settings.js';
import { codecOfClass, type WritableCodec } from '../../../formats/hadoop-codecs.js';

/** The codec that the session asks for in text files, SequenceFiles and RCFiles. */
export function outputCodec(settings: Settings): WritableCodec | undefined {
  if (!settings.flag('hive.exec.compress.output')) return undefined;
  // Scripts still use the names of Hadoop 1.
  const className =
    settings.lookup('mapred.output.compression.codec') ??
    settings.text('mapreduce.output.fileoutputformat.compress.codec');
  const named = codecOfClass(className);
  return named === undefined || named === 'bzip2' || named === 'lzo' ? 'deflate' : named;
}
