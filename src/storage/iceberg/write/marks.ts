// The id in the name of each file that Skep writes ends like its table's, which tells it from the files of others.
import { randomUUID } from 'node:crypto';
import type { Table } from '../../../spi/catalog.js';

const MARK_LENGTH = 12;

export const markedId = ({ id }: Table): string => randomUUID().slice(0, -MARK_LENGTH) + id.slice(-MARK_LENGTH);

export const isWrittenBy = (file: string, { id }: Table): boolean => file.includes(`-${id.slice(-MARK_LENGTH)}`);
