import type thrift from 'thrift';
import { cellAt, encodingOf, type BatchSlice, type Encoding } from '../core/data/column-batch.js';
import { at } from '../core/lists.js';
import type { Field } from '../core/data/types.js';
import { toBigInt, toBytes, type Value } from '../core/data/values.js';
import { encodeColumn } from './column-encoder.js';
import wire from './generated/TCLIService_types.js';
import { toInt64 } from './int64.js';

const FIRST_COLUMNAR_VERSION: number = wire.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6;

class EncodedColumn extends wire.TColumn {
  constructor(private readonly bytes: Buffer) {
    super();
  }

  write(output: thrift.TProtocol): void {
    output.getTransport().write(this.bytes);
  }
}

function columnValue(cell: Value, encoding: Encoding): wire.TColumnValue {
  const holding = <T>(convert: (present: NonNullable<Value>) => T) => ({
    value: cell === null ? undefined : convert(cell),
  });
  switch (encoding) {
    case 'boolean':
      return new wire.TColumnValue({ boolVal: holding(Boolean) });
    case 'int8':
      return new wire.TColumnValue({ byteVal: holding(Number) });
    case 'int16':
      return new wire.TColumnValue({ i16Val: holding(Number) });
    case 'int32':
      return new wire.TColumnValue({ i32Val: holding(Number) });
    case 'int64':
      return new wire.TColumnValue({ i64Val: holding((present) => toInt64(toBigInt(present))) });
    case 'double':
      return new wire.TColumnValue({ doubleVal: holding(Number) });
    case 'text':
    case 'binary':
      return new wire.TColumnValue({ stringVal: holding((present) => toBytes(present).toString()) });
  }
}

const rowsOf = ({ batch, start, end }: BatchSlice, encodings: readonly Encoding[]) =>
  Array.from({ length: end - start }, (_, i) => {
    const colVals = encodings.map((encoding, column) =>
      columnValue(cellAt(at(batch.columns, column), encoding, start + i), encoding),
    );
    return new wire.TRow({ colVals });
  });

export function rowSet(
  columns: readonly Field[],
  slices: readonly BatchSlice[],
  offset: number,
  protocolVersion: number,
): wire.TRowSet {
  const encodings = columns.map(({ type }) => encodingOf(type));
  // Assigned afterwards, because the generated constructor would copy them.
  const set = new wire.TRowSet({ startRowOffset: toInt64(offset), rows: [] });
  if (protocolVersion < FIRST_COLUMNAR_VERSION) set.rows = slices.flatMap((slice) => rowsOf(slice, encodings));
  else set.columns = encodings.map((encoding, i) => new EncodedColumn(encodeColumn(slices, i, encoding)));
  return set;
}
