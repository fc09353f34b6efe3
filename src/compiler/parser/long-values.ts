// The parser cannot pause, and nearly all of a long statement is rows of VALUES. Those are parsed here, a row at a time,
// and reach it as one token.
import { HiveError, isStackOverflow } from '../../core/errors.js';
import type { Pacer } from '../../core/runtime/pacer.js';
import type { Expression } from '../syntax/query.js';
import type { Workload } from '../workload.js';
import { parseExpressions } from './expressions.js';
import { Lexer, type Token } from './lexer.js';
import { TokenStream } from './token-stream.js';

/** A row with more is parsed in one long step. */
const MAX_FREE_TOKENS = 1000;

const isSymbol = (token: Token | undefined, text: string) => token?.kind === 'symbol' && token.text === text;

/** Undefined for a row that the parser must see in its place: one with an alias or an error. */
function parseRow(source: string, row: readonly Token[], following: Token): Expression[] | undefined {
  const tokens = new TokenStream(source, [...row, { ...following, kind: 'end' }]);
  try {
    return tokens.parenthesized(() => parseExpressions(tokens));
  } catch (error) {
    if (error instanceof HiveError || isStackOverflow(error)) return undefined;
    throw error;
  }
}

class PacedLexer {
  readonly tokens: Token[] = [];
  private readonly lexer: Lexer;
  private ahead: Token;

  constructor(
    private readonly source: string,
    private readonly pacer: Pacer,
    private readonly workload: Workload,
  ) {
    this.lexer = new Lexer(source);
    this.ahead = this.lexer.next();
  }

  async run(): Promise<void> {
    while (this.ahead.kind !== 'end') {
      if (this.pacer.isDue()) await this.pacer.pause();
      const token = this.take();
      this.tokens.push(token);
      this.workload.add('token');
      if (token.kind === 'word' && token.value === 'VALUES' && isSymbol(this.ahead, '(')) await this.foldRows();
    }
    this.tokens.push(this.ahead);
  }

  private take(): Token {
    const token = this.ahead;
    this.ahead = this.lexer.next();
    return token;
  }

  private takeParenthesized(): Token[] {
    const taken: Token[] = [];
    let depth = 0;
    do {
      const token = this.take();
      if (taken.push(token) > MAX_FREE_TOKENS) this.workload.add('token');
      if (token.kind === 'symbol') depth += token.text === '(' ? 1 : token.text === ')' ? -1 : 0;
    } while (depth > 0 && this.ahead.kind !== 'end');
    return taken;
  }

  private async foldRows(): Promise<void> {
    const { source, tokens, pacer } = this;
    // The first row may name the columns.
    for (const token of this.takeParenthesized()) tokens.push(token);
    const { offset, at } = this.ahead;
    const rows: Expression[][] = [];
    let [end, left] = [offset, [] as Token[]];
    while (left.length === 0 && isSymbol(this.ahead, ',')) {
      if (pacer.isDue()) await pacer.pause();
      const comma = this.take();
      const written = isSymbol(this.ahead, '(') ? this.takeParenthesized() : [];
      const row = parseRow(source, written, this.ahead);
      if (row) {
        rows.push(row);
        end = (written.at(-1)?.offset ?? end) + 1;
      } else left = [comma, ...written];
    }
    if (rows.length > 0) tokens.push({ kind: 'rows', text: source.slice(offset, end), value: '', offset, at, rows });
    for (const token of left) tokens.push(token);
  }
}

export async function tokenizeInSlices(source: string, pacer: Pacer, workload: Workload): Promise<Token[]> {
  const lexer = new PacedLexer(source, pacer, workload);
  await lexer.run();
  return lexer.tokens;
}
