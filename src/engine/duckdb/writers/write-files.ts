import { mkdir } from 'node:fs/promises';
import { unsupported } from '../../../core/errors.js';
import type { Plan } from '../../../spi/plan.js';
import type { WriteTarget, WrittenFile } from '../../../spi/write.js';
import type { Connection } from '../connection.js';
import { lowerExpr, type Lowering } from '../lower-expr.js';
import { chooseWriter } from './choose-writer.js';
import { storedStrings } from './stored-strings.js';
import { sortInputsOf, writeCopied } from './write-copied.js';
import { writeEncoded } from './write-encoded.js';
import { isOneUnsortedFile, writeLines } from './write-lines.js';

export async function writeFiles(
  plan: Plan,
  target: WriteTarget,
  lowering: Lowering,
  connection: Connection,
): Promise<WrittenFile[]> {
  const { directory } = target;
  // DuckDB would take it for a slash, and write where the guard has not looked.
  if (directory.includes('\\')) throw unsupported(`Writing under a path with a backslash (${directory})`);
  const stored = storedStrings(target, connection);
  const keys = target.partitionBy.map((key) => stored.key(lowerExpr(key, lowering)));
  const columns = target.columns.map(({ name, expr }) => ({ name, value: stored.value(lowerExpr(expr, lowering)) }));
  const writer = chooseWriter(target.output, { columns, sortInputs: sortInputsOf(target), connection });
  await mkdir(directory, { recursive: true });
  const write = { plan, keys, target, lowering, connection };
  if (!('writing' in writer)) return writeCopied(writer, write);
  return writer.plainLine && isOneUnsortedFile(target)
    ? writeLines(writer.plainLine, write)
    : writeEncoded(writer, write);
}
