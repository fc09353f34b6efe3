// Whether the engine can read a text file in place.
import { isUtf8 } from 'node:buffer';
import { hasEscapes } from '../../core/data/stray-bytes.js';
import type { InputFile } from '../files.js';
import type { FileRange } from '../pieces.js';
import { CR, LF, NO_DELIMITER, STAND_IN_PREFIX, wholeLines } from './record-delimiters.js';

export interface TextProfile {
  /** Valid UTF-8 whose lines all end in LF or all in CRLF, which the engine can read in place. */
  readonly isPlain: boolean;
  readonly hasCr: boolean;
  /** One that follows no CR. */
  readonly hasLoneLf: boolean;
  readonly hasEmptyLines: boolean;
  readonly hasNul: boolean;
  /** For stray bytes. Only a copy can have these, or stand-ins. */
  readonly hasEscapes: boolean;
  readonly hasStandIns: boolean;
  /** No line is longer. */
  readonly maxLineBytes: number;
}

/** That of the parts together. */
export function joinProfiles(parts: readonly TextProfile[]): TextProfile {
  const some = (fact: keyof TextProfile) => parts.some((part) => part[fact]);
  return {
    isPlain: parts.every(({ isPlain }) => isPlain) && !(some('hasCr') && some('hasLoneLf')),
    hasCr: some('hasCr'),
    hasLoneLf: some('hasLoneLf'),
    hasEmptyLines: some('hasEmptyLines'),
    hasNul: some('hasNul'),
    hasEscapes: some('hasEscapes'),
    hasStandIns: some('hasStandIns'),
    maxLineBytes: parts.reduce((bytes, { maxLineBytes }) => Math.max(bytes, maxLineBytes), 0),
  };
}

function profileOfLines(chunk: Buffer, isCopy: boolean): TextProfile {
  const hasCr = chunk.includes(CR);
  const text = chunk.toString('latin1', 0, hasCr ? chunk.length : 4);
  const breaks = hasCr ? ['\n\n', '\n\r', '\r\r'] : ['\n\n'];
  return {
    isPlain: isUtf8(chunk) && !/\r(?!\n)/.test(text) && !chunk.includes(NO_DELIMITER),
    hasCr,
    hasLoneLf: hasCr ? /(?<!\r)\n/.test(text) : chunk.includes(LF),
    hasEmptyLines: /^(\xef\xbb\xbf)?[\r\n]/.test(text) || breaks.some((pair) => chunk.includes(pair)),
    hasNul: chunk.includes(0),
    hasEscapes: hasEscapes(chunk),
    hasStandIns: isCopy && chunk.includes(STAND_IN_PREFIX),
    maxLineBytes: chunk.length,
  };
}

/** `range` has whole lines. */
export function profileOfRange(
  file: InputFile,
  range: FileRange,
  isCopy: boolean,
  checkpoint: () => void,
): TextProfile {
  const parts: TextProfile[] = [];
  for (const chunk of wholeLines(file, range)) {
    checkpoint();
    parts.push(profileOfLines(chunk, isCopy));
  }
  return joinProfiles(parts);
}
