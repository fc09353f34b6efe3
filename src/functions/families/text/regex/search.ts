// Chooses the matcher for a text. V8's is many times faster than Skep's own, but it cannot give up, so it gets only the
// texts on which its worst case is bounded.
import { memoize } from '../../memoize.js';
import { worstSteps } from './backtracking.js';
import { toRegExp } from './javascript.js';
import { allowedSteps, Matcher } from './matcher.js';
import type { Regex } from './syntax.js';

export type Search = Pick<Matcher, 'start' | 'end' | 'find' | 'group'>;

// V8's stack of choices is limited.
const MAX_LENGTH = 2 ** 20;

// The worst case is often far from the truth, as for the pattern that splits at commas outside quotes. So on a line,
// V8 is on trial: it keeps the pattern for as long as it is quicker than Skep's matcher would be.
const [TRIAL_STEPS, TRIAL_LENGTH] = [5e9, 4096];
const TRIAL_MS_PER_CHARACTER = 0.001;
const MAX_OVERTIME_MS = 100;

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

/** Reports how long each step takes. */
class TimedSearch extends RegExpSearch {
  constructor(
    expression: RegExp,
    text: string,
    private readonly charge: (millis: number) => void,
  ) {
    super(expression, text);
  }

  override find(): boolean {
    const started = performance.now();
    const isFound = super.find();
    this.charge(performance.now() - started);
    return isFound;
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
  let overtime = 0;
  const charge = (millis: number) => void (overtime += millis);
  const isSmall = expression && expression.source.length <= QUICK_SOURCE_LENGTH;
  return {
    search(text) {
      const powerOfTwo = 1 << (32 - Math.clz32(text.length));
      const steps = powerOfTwo <= MAX_LENGTH ? stepsAt(powerOfTwo) : Infinity;
      if (expression && steps <= allowedSteps(powerOfTwo)) return new RegExpSearch(expression, text);
      overtime = Math.max(overtime - text.length * TRIAL_MS_PER_CHARACTER, 0);
      const isOnTrial = expression && steps <= TRIAL_STEPS && text.length < TRIAL_LENGTH && overtime < MAX_OVERTIME_MS;
      return isOnTrial ? new TimedSearch(expression, text, charge) : new Matcher(regex, text);
    },
    quickLength: isSmall ? (QUICK_LENGTHS.find((length) => stepsAt(length) <= QUICK_STEPS) ?? 1) - 1 : 0,
  };
}
