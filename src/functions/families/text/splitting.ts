import { arrayOf, STRING } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { hostFunction } from '../../host.js';
import { asString, signature } from '../../parameters.js';
import { sql, text } from '../../sql.js';
import { sentencesOf } from './sentences.js';
import { filterList } from './shared.js';

const PRIVILEGES = ['SELECT', 'UPDATE', 'CREATE', 'DROP', 'ALTER', 'INDEX', 'LOCK', 'READ', 'WRITE'];

const hostSentences = hostFunction({
  name: 'sentences',
  takes: ['text'],
  returns: 'text',
  run: (value) => JSON.stringify(sentencesOf(value)),
});

export const splitting = [
  scalarFunction({
    names: ['sentences'],
    usage: 'str[, language[, country]]',
    description: 'The sentences of `str`, each as an array of its words. The rules are the same for every language.',
    takes: signature([asString], { optional: [asString, asString] }),
    returns: arrayOf(arrayOf(STRING)),
    duckdb: ([value]) => sql`from_json(${hostSentences(value)}, '[["VARCHAR"]]')`,
  }),
  scalarFunction({
    names: ['split_map_privs'],
    usage: 'flags',
    description: `The privileges that have a 1 in a list such as \`1 0 1\`, out of ${PRIVILEGES.join(', ')}.`,
    takes: [asString],
    returns: arrayOf(STRING),
    duckdb([flags]) {
      const granted = filterList(sql`[${PRIVILEGES.map(text)}]`, (_, i) => sql`split_part(${flags}, ' ', ${i}) = '1'`);
      return sql`CASE WHEN ${flags} IS NOT NULL THEN ${granted} END`;
    },
  }),
];
