// A backtracking matcher with Java's rules. JavaScript's own lacks some of them, and cannot be stopped.
import { spend, startRow } from '../work-limit.js';
import { foldCase, has, LINE_TERMINATORS } from './char-sets.js';
import { WORD_BOUNDARY } from './javascript.js';
import { compile, type Look, type Loop, type Program, type Step } from './program.js';
import type { Anchor, Regex } from './syntax.js';

const UNSET = -1;
const FAILED = -1;
const MAX_CHOICES = 4_000_000;
const BOUNDARY = new RegExp(WORD_BOUNDARY, 'uy');

/** A short text gets less than the whole batch's steps, so that exponential backtracking ends soon. */
export const allowedSteps = (length: number): number => 1_000_000 + 4000 * length;

const programs = new WeakMap<Regex, Program>();

/** Matches one pattern against one text. Its methods throw when the work limit is reached. */
export class Matcher {
  /** The bounds of the last match, in UTF-16 units. */
  start = 0;
  end = 0;
  private searchFrom = 0;
  private readonly program: Program;
  private readonly slots: number[];
  /** Pairs of a slot and its earlier value, for backtracking. */
  private readonly trail: number[] = [];
  /** For each loop and position, the number of the last search that came by. This keeps most patterns linear. */
  private readonly visits: Int32Array[] = [];
  private searches = 0;
  private stepsLeft: number;
  /** Where to go on when a step fails. */
  private readonly choices: { step: Step; position: number; trail: number }[] = [];

  constructor(
    private readonly regex: Regex,
    private readonly text: string,
  ) {
    this.program = programs.get(regex) ?? compile(regex);
    programs.set(regex, this.program);
    this.slots = new Array<number>(this.program.slotCount).fill(UNSET);
    this.stepsLeft = allowedSteps(text.length);
    startRow(text.length);
  }

  /** Moves to the next match. */
  find(): boolean {
    this.undo(0);
    this.searches++;
    const { start, first } = this.program;
    for (let from = this.searchFrom; from <= this.text.length; from = this.after(from)) {
      if (first && !has(first, this.text.codePointAt(from) ?? -1)) continue;
      const end = this.run(start, from);
      if (end === FAILED) continue;
      this.start = this.slots[0] = from;
      this.end = this.slots[1] = end;
      this.searchFrom = end === from ? this.after(end) : end;
      return true;
    }
    return false;
  }

  /** Null when the group took no part in the match. */
  group(index: number): string | null {
    const start = this.slot(2 * index);
    return start === UNSET ? null : this.text.slice(start, this.slot(2 * index + 1));
  }

  private after(position: number): number {
    return position + ((this.text.codePointAt(position) ?? 0) > 0xffff ? 2 : 1);
  }

  private slot(slot: number): number {
    return this.slots[slot] ?? UNSET;
  }

  private set(slot: number, value: number): void {
    this.trail.push(slot, this.slot(slot));
    this.slots[slot] = value;
  }

  private undo(length: number): void {
    while (this.trail.length > length) {
      const value = this.trail.pop() ?? UNSET;
      this.slots[this.trail.pop() ?? 0] = value;
    }
  }

  private giveUp(): never {
    throw new Error(`The pattern ${this.regex.source} backtracks too much on this text. Simplify the pattern.`);
  }

  /** Where the match from `first` ends. When it fails, the slots are as they were. */
  private run(first: Step, from: number): number {
    const base = this.trail.length;
    const { choices } = this;
    const floor = choices.length;
    let step = first;
    let position = from;
    for (;;) {
      if (--this.stepsLeft < 0) this.giveUp();
      if (!spend(1) || choices.length > MAX_CHOICES || this.trail.length > 8 * MAX_CHOICES) this.giveUp();
      if (step.op === 'accept') {
        choices.length = floor;
        return position;
      }
      let next = step.next;
      if (step.op === 'fork') choices.push({ step: step.otherwise, position, trail: this.trail.length });
      else if (step.op === 'loop') {
        const { min, max, lazy } = step.node;
        const rounds = this.slot(step.slot);
        if (step.isMemoryless && rounds >= min && this.wasTried(step, position)) position = FAILED;
        // A round that consumed nothing ends the loop.
        else if (rounds < max && position !== this.slot(step.slot + 1)) {
          const skips = lazy && rounds >= min;
          if (rounds >= min) choices.push({ step: skips ? step.body : next, position, trail: this.trail.length });
          if (!skips) next = step.body;
        }
      } else position = this.advance(step, position);
      step = next;
      if (position !== FAILED) continue;
      const choice = choices.length > floor ? choices.pop() : undefined;
      this.undo(choice?.trail ?? base);
      if (!choice) return FAILED;
      ({ step, position } = choice);
    }
  }

  private wasTried({ slot }: Loop, position: number): boolean {
    if (!this.visits[slot] && !spend(this.text.length)) this.giveUp();
    const visits = (this.visits[slot] ??= new Int32Array(this.text.length + 1));
    const wasTried = visits[position] === this.searches;
    visits[position] = this.searches;
    return wasTried;
  }

  private advance(step: Exclude<Step, { op: 'accept' | 'fork' | 'loop' }>, position: number): number {
    switch (step.op) {
      case 'chars':
        return has(step.set, this.text.codePointAt(position) ?? -1) ? this.after(position) : FAILED;
      case 'anchor':
        return this.isAt(step.node.anchor, position, step.node.unixLines) ? position : FAILED;
      case 'reference':
        return this.repeatGroup(step.node.index, step.node.fold, position);
      case 'atomic':
        return this.run(step.body, position);
      case 'look':
        return this.sees(step, position) === step.negated ? FAILED : position;
      case 'reach':
        return position === this.slot(step.slot) ? position : FAILED;
      case 'mark':
        this.set(step.slot, position);
        return position;
      case 'capture':
        this.set(2 * step.index, this.slot(step.slot));
        this.set(2 * step.index + 1, position);
        return position;
      case 'enterLoop':
        this.set(step.slot, 0);
        this.set(step.slot + 1, UNSET);
        return position;
      case 'countRound':
        this.set(step.slot, this.slot(step.slot) + 1);
        this.set(step.slot + 1, position);
        return position;
    }
  }

  private sees({ body, slot, distance: [min, max] }: Look, position: number): boolean {
    this.set(slot, position);
    for (let back = 0, from = position; back <= max && from >= 0; back++) {
      if (!spend(1)) this.giveUp();
      if (back >= min && this.run(body, from) !== FAILED) return true;
      from -= (this.text.codePointAt(from - 2) ?? 0) > 0xffff ? 2 : 1;
    }
    return false;
  }

  private repeatGroup(index: number, fold: 'ascii' | 'unicode' | undefined, position: number): number {
    const wanted = this.group(index);
    if (wanted === null || position + wanted.length > this.text.length) return FAILED;
    const key = (unit: number) => (fold ? foldCase(unit, fold === 'unicode') : unit);
    for (let i = 0; i < wanted.length; i++) {
      if (!spend(1)) this.giveUp();
      if (key(wanted.charCodeAt(i)) !== key(this.text.charCodeAt(position + i))) return FAILED;
    }
    return position + wanted.length;
  }

  private isAt(anchor: Anchor, position: number, unixLines = false): boolean {
    const { text } = this;
    const isTerminator = (at: number) =>
      unixLines ? text[at] === '\n' : at >= 0 && at < text.length && has(LINE_TERMINATORS, text.charCodeAt(at));
    const isPair = (at: number) => !unixLines && text[at] === '\r' && text[at + 1] === '\n';
    switch (anchor) {
      case 'start':
        return position === 0;
      case 'end':
        return position === text.length;
      case 'lastMatch':
        return position === this.end;
      case 'lineStart':
        return position < text.length && (position === 0 || (isTerminator(position - 1) && !isPair(position - 1)));
      case 'lineEnd':
        return position === text.length || (isTerminator(position) && !isPair(position - 1));
      case 'finalLineEnd':
        return text.length - position <= (isPair(position) ? 2 : 1) && this.isAt('lineEnd', position, unixLines);
      case 'wordBoundary':
        BOUNDARY.lastIndex = position;
        return BOUNDARY.test(text);
      case 'notWordBoundary':
        return !this.isAt('wordBoundary', position);
    }
  }
}
