// The rules of Java's BreakIterator, which differ from Unicode's and so from Intl.Segmenter's.
const IDEOGRAPHS = '\\u3005\\u4e00-\\u9fa5\\uf900-\\ufa2d';
const KATAKANA = '\\u30a1-\\u30fa\\u30fd\\u30fe';
const HIRAGANA = '\\u3041-\\u3094\\u309d\\u309e';
const KANA_MARKS = '\\u3099-\\u309c\\u30fb\\u30fc';
const MARKS = '[\\p{Mn}\\p{Me}\\p{Cf}]*';
const LETTERS = `(?:(?![${KANA_MARKS}${IDEOGRAPHS}${KATAKANA}${HIRAGANA}])[\\p{L}\\p{Mc}]${MARKS})+`;
const DIGITS = `(?:\\p{N}${MARKS})+`;
const WORD = `${LETTERS}(?:[\\p{Pd}\\p{Pc}\\u2027"'.]${LETTERS})*[\\u0964\\u0965]?`;
const NUMBER = `${DIGITS}(?:["',\\u066b.]${DIGITS})*`;
const NUMBERS_AND_WORDS = `(?:${NUMBER}${WORD})*(?:${NUMBER}[%&\\u00a2\\u066a\\u2030\\u2031]?)?`;

const TOKEN = new RegExp(
  [
    // What the rest would find too, only sooner.
    '(?:[A-Za-z]+|[0-9]+)(?= |$)',
    `${WORD}${NUMBERS_AND_WORDS}`,
    `(?:(?!\\u00a2)[\\p{Sc}#.])?(?=\\p{N})${NUMBERS_AND_WORDS}`,
    `[${KANA_MARKS}]*(?:[${KATAKANA}][${KANA_MARKS}${KATAKANA}]*|[${HIRAGANA}][${KANA_MARKS}${HIRAGANA}]*)`,
    `[${KANA_MARKS}]+`,
    `[${IDEOGRAPHS}]+`,
  ].join('|'),
  'gu',
);

const SPACE = '\\t\\r\\f\\n\\u2028\\p{Zs}';
const CLOSERS = `\\p{Pe}\\p{Pf}"'`;
const PERIODS = '.\\uff0e';
const TERMINATORS = '!?\\u3002\\uff01\\uff1f';

/** Each place where a sentence may end. After a period, it ends only if what follows looks like a start. */
const ENDING = new RegExp(
  [
    `[${TERMINATORS}][${TERMINATORS}${PERIODS}${CLOSERS}]*[${SPACE}]*\\u2029?`,
    `[\\u0964\\u0965][${SPACE}]*`,
    '\\u2029',
    `(?<period>[${PERIODS}][${PERIODS}${CLOSERS}]*)(?<spaces>[${SPACE}]*)`,
  ].join('|'),
  'gu',
);
const CAPITAL = /(?!\p{Ll})\p{L}/uy;
const OPENERS_THEN_LETTER = new RegExp(
  `(?:["']|[^\\p{L}\\p{N}\\p{Cf}${SPACE}${CLOSERS}${PERIODS}${TERMINATORS}\\u2029])+\\p{L}`,
  'uy',
);

function splitSentences(text: string): string[] {
  const sees = (expected: RegExp, position: number) => {
    expected.lastIndex = position;
    return expected.test(text);
  };
  const sentences: string[] = [];
  let start = 0;
  for (let ending; (ending = ENDING.exec(text));) {
    const { period, spaces } = ending.groups ?? {};
    const end = ENDING.lastIndex;
    const isEnd = !period || (spaces !== '' && sees(CAPITAL, end)) || sees(OPENERS_THEN_LETTER, end);
    if (isEnd) sentences.push(text.slice(start, (start = end)));
  }
  if (start < text.length) sentences.push(text.slice(start));
  return sentences;
}

const STARTS_WORD = /^[\p{L}\p{Nd}]/u;

const isWord = (token: string) => STARTS_WORD.test(token);

/** The words of each sentence. */
export const sentencesOf = (text: string): string[][] =>
  splitSentences(text).map((sentence) => (sentence.match(TOKEN) ?? []).filter(isWord));
