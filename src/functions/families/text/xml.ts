import { arrayOf, BIGINT, BOOLEAN, DOUBLE, FLOAT, INT, SMALLINT, STRING } from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { lowerCast } from '../../duckdb/cast.js';
import { hostFunction, NEVER_QUICK } from '../../host.js';
import { asString } from '../../parameters.js';
import { typed } from '../../sql.js';
import { textList } from './shared.js';
import { evaluateXPath } from './xpath/evaluation.js';

const hostValues = hostFunction({
  name: 'xpath_values',
  takes: ['text', 'text'],
  returns: 'text',
  quickUpTo: NEVER_QUICK,
  run: (xml, source) => JSON.stringify(evaluateXPath(xml, source, 'values') ?? []),
});

const hostString = hostFunction({
  name: 'xpath_string',
  takes: ['text', 'text'],
  returns: 'text',
  quickUpTo: NEVER_QUICK,
  run: (xml, source) => evaluateXPath(xml, source, 'string'),
});

const hostBoolean = hostFunction({
  name: 'xpath_boolean',
  takes: ['text', 'text'],
  returns: 'boolean',
  quickUpTo: NEVER_QUICK,
  run: (xml, source) => evaluateXPath(xml, source, 'boolean'),
});

const hostNumber = hostFunction({
  name: 'xpath_number',
  takes: ['text', 'text'],
  returns: 'double',
  quickUpTo: NEVER_QUICK,
  run: (xml, source) => evaluateXPath(xml, source, 'number'),
});

const numberFunction = (names: readonly [string, ...string[]], returns: HiveType, otherwise: string) =>
  scalarFunction({
    names,
    usage: 'xml, path',
    description: `The value of an XPath expression as ${returns.kind.toUpperCase()}; ${otherwise} when it is no number.`,
    takes: [STRING, STRING],
    returns,
    duckdb: ([document, path], { settings }) => lowerCast(typed(hostNumber(document, path), DOUBLE), returns, settings),
  });

export const xml = [
  scalarFunction({
    names: ['xpath'],
    usage: 'xml, path',
    description: 'The values of the text nodes and attributes that an XPath expression selects.',
    takes: [asString, asString],
    returns: arrayOf(STRING),
    duckdb: ([document, path]) => textList(hostValues(document, path)),
  }),
  scalarFunction({
    names: ['xpath_string'],
    usage: 'xml, path',
    description: 'The text of the first node that an XPath expression selects.',
    takes: [STRING, STRING],
    returns: STRING,
    duckdb: ([document, path]) => hostString(document, path),
  }),
  scalarFunction({
    names: ['xpath_boolean'],
    usage: 'xml, path',
    description: 'Whether an XPath expression is true, or selects a node.',
    takes: [STRING, STRING],
    returns: BOOLEAN,
    duckdb: ([document, path]) => hostBoolean(document, path),
  }),
  numberFunction(['xpath_double', 'xpath_number'], DOUBLE, 'NaN'),
  numberFunction(['xpath_float'], FLOAT, 'NaN'),
  numberFunction(['xpath_long'], BIGINT, '0'),
  numberFunction(['xpath_int'], INT, '0'),
  numberFunction(['xpath_short'], SMALLINT, '0'),
];
