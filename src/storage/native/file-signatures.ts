import { open } from 'node:fs/promises';
import type { Container } from '../../formats/hive-formats.js';

// A text file may begin with the same letters, so each pattern also takes in some bytes that text would not have.
const SIGNATURES: readonly (readonly [Container, (head: string, tail: string) => boolean])[] = [
  ['parquet', (head, tail) => head.startsWith('PAR1') && tail.endsWith('\0PAR1')],
  ['orc', (head, tail) => head.startsWith('ORC') && (tail.slice(-5, -1) === '\x03ORC' || /[\0\b]/.test(tail))],
  ['avro', (head) => head.startsWith('Obj\x01')],
  ['rc', (head) => head.startsWith('RCF\x01') || (head.startsWith('SEQ') && head.includes('RCFile$KeyBuffer'))],
  ['sequence', (head) => head.startsWith('SEQ') && head.charCodeAt(3) <= 6],
];
const SAMPLE_BYTES = 128;

/** What a file's first and last bytes say that it is. Undefined for an empty one. */
export async function containerOfFile(file: string): Promise<Container | undefined> {
  const handle = await open(file, 'r');
  try {
    const { size } = await handle.stat();
    if (size === 0) return undefined;
    const sample = async (position: number) => {
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(SAMPLE_BYTES), 0, SAMPLE_BYTES, position);
      return buffer.toString('latin1', 0, bytesRead);
    };
    const [head, tail] = [await sample(0), await sample(Math.max(0, size - SAMPLE_BYTES))];
    return SIGNATURES.find(([, matches]) => matches(head, tail))?.[0] ?? 'text';
  } finally {
    await handle.close();
  }
}
