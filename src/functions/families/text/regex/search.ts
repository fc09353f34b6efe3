// Chooses the matcher for a text. V8's is many times faster than Skep's own, but it cannot give up, so it gets only the
// texts on which its worst case is within the steps that the other would be allowed.
import { memoize } from '../../memoize.js';
import { worstSteps } from './backtracking.js';
import { toRegExp } from './javascript.js';
import { allowedSteps, Matcher } from './matcher.js';
import type { Regex } from './syntax.js';

export type Search = Pick<Matcher, 'start' | 'end' | 'find' | 'group'>;

// V8's stack of choices is limited.
const MAX_LENGTH = 2 ** 20;

const QUICK_STEPS = 100_000;
const QUICK_LENGTHS = [4096, 1024, 512, 256, 128, 64];
// V8 takes long to compile large classes.
const QUICK_SOURCE_LENGTH = 2000;

class RegExpSearch implements Search {
  start = 0;
  end = 0;
  private searchFrom = 0;
  private match: RegExpExecArray | null = null;

  constructor(
    private readonly expression: RegExp,
    private readonly text: string,
  ) {}

  find(): boolean {
    do {
      this.expression.lastIndex = this.searchFrom;
      this.match = this.expression.exec(this.text);
      if (!this.match) return false;
      this.start = this.match.index;
      this.end = this.searchFrom = this.expression.lastIndex;
      if (this.end === this.start) this.searchFrom += this.isPairAt(this.end) ? 2 : 1;
      // V8 also finds empty matches between the halves of a surrogate pair.
    } while (this.start > 0 && this.isPairAt(this.start - 1));
    return true;
  }

  group(index: number): string | null {
    return this.match?.[index] ?? null;
  }

  private isPairAt(position: number): boolean {
    return position < this.text.length && (this.text.codePointAt(position) ?? 0) > 0xffff;
  }
}

export interface Searcher {
  readonly search: (text: string) => Search;
  /** A search in a text of up to this length is sure to take only a moment. */
  readonly quickLength: number;
}

export function searcherOf(regex: Regex): Searcher {
  const expression = toRegExp(regex);
  const stepsAt = memoize((length: number) => worstSteps(regex.root, length));
  const isForV8 = (length: number) => length <= MAX_LENGTH && stepsAt(length) <= allowedSteps(length);
  const isSmall = expression && expression.source.length <= QUICK_SOURCE_LENGTH;
  return {
    search(text) {
      const powerOfTwo = 1 << (32 - Math.clz32(text.length));
      return expression && isForV8(powerOfTwo) ? new RegExpSearch(expression, text) : new Matcher(regex, text);
    },
    quickLength: isSmall ? (QUICK_LENGTHS.find((length) => stepsAt(length) <= QUICK_STEPS) ?? 1) - 1 : 0,
  };
}
