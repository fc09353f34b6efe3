// Tables as other writers leave them, and what Spark with Hudi 1.2 gives for some statements.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Sets keys of `hoodie.properties`, and removes those that are undefined. */
export function changeConfig(root, changes) {
  const file = path.join(root, '.hoodie/hoodie.properties');
  const kept = readFileSync(file, 'latin1')
    .split('\n')
    .filter((line) => line !== '' && !(line.split('=')[0] in changes));
  const added = Object.entries(changes).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${value}`));
  writeFileSync(file, [...kept, ...added, ''].join('\n'), 'latin1');
}

/** Fills an empty table as Hudi 0.14.1 to 1.0.2 and Skep 0.1 did, with keys such as `2` from the complex generator. */
export async function writeBareKeys(client, root, insert) {
  const [option, validation] = ['new.encoding', 'validation.enable'].map((key) => `hoodie.write.complex.keygen.${key}`);
  changeConfig(root, { [option]: true });
  await client.run(insert);
  changeConfig(root, { [option]: undefined, [validation]: undefined, 'hoodie.write.auto.upgrade': undefined });
}

export const KEY_TYPES = {
  columns: 'a DECIMAL(10, 2), b DECIMAL(20, 10), x DOUBLE, f FLOAT, d DATE, t TIMESTAMP, o BOOLEAN, s STRING, n INT',
  key: 'a,b,x,f,d,t,o,s',
  rows: `(-10, -0.0000001234, 100, 3, DATE '2024-01-02', TIMESTAMP '2024-01-02 00:00:00', false, 'a,b:c', 1),
    (0, 0.0000000001, -1.5, 1e-5, DATE '1900-01-02', TIMESTAMP '1960-01-02 03:04:05.5', false, NULL, 1),
    (1.5, 0, 1e10, 0.1, DATE '2024-01-02', TIMESTAMP '2024-01-02 03:04:05.678901', true, '', 1),
    (2, 0.000001, NULL, NULL, NULL, NULL, NULL, NULL, 1)`,
  keys: [
    'a:-10.00,b:-1.234E-7,x:100.0,f:3.0,d:2024-01-02,t:1704153600000000,o:false,s:a,b:c',
    'a:0.00,b:1E-10,x:-1.5,f:1.0E-5,d:1900-01-02,t:-315521754500000,o:false,s:__null__',
    'a:1.50,b:0E-10,x:1.0E10,f:0.1,d:2024-01-02,t:1704164645678901,o:true,s:__empty__',
    'a:2.00,b:0.0000010000,x:__null__,f:__null__,d:__null__,t:__null__,o:__null__,s:__null__',
  ],
};
