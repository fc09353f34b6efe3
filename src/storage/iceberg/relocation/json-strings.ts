// Edits strings in JSON text and keeps every other character. A lossless parse would take several times as long, and
// each metadata file of a table repeats all of its snapshots.

/** A string, with the colon that makes it a key, or a brace. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g;

const unquote = (quoted: string) => (quoted.includes('\\') ? (JSON.parse(quoted) as string) : quoted.slice(1, -1));

/** Maps the strings at these paths of valid JSON. A path is the keys that lead to a value, through any arrays. */
export function mapStrings(json: string, paths: readonly (readonly string[])[], map: (text: string) => string): string {
  const keys: string[] = [];
  const isHere = (path: readonly string[]) => path.length === keys.length && path.every((key, i) => key === keys[i]);
  const pieces: string[] = [];
  let copied = 0;
  for (const { 0: token, 1: quoted, 2: colon, index } of json.matchAll(TOKEN)) {
    if (token === '{') keys.push('');
    else if (quoted === undefined) keys.pop();
    else if (colon !== undefined) keys[keys.length - 1] = unquote(quoted);
    else if (paths.some(isHere)) {
      const text = unquote(quoted);
      const mapped = map(text);
      if (mapped === text) continue;
      pieces.push(json.slice(copied, index), JSON.stringify(mapped));
      copied = index + token.length;
    }
  }
  return pieces.join('') + json.slice(copied);
}
