// The paths of get_json_object, as Hive's UDFJson follows them.
import type { Json } from './tree.js';

/** A key, and then indexes. Only the first step of a path can lack a key. */
export interface PathStep {
  readonly key: string | undefined;
  readonly indexes: readonly (number | '*')[];
}

/** Whether an engine's own paths can spell it. */
export const isPlainStep = ({ key, indexes }: PathStep): boolean =>
  /^[\w: -]+$/.test(key ?? '_') && indexes.every((index) => index !== '*' && index < 2 ** 31);

/** Undefined for a path that finds nothing in any document. */
export function parsePath(path: string): readonly PathStep[] | undefined {
  if (!/^\$($|[.[])/.test(path)) return undefined;
  const startsAtArray = /^\$\.?\[/.test(path);
  const steps = path
    .split('.')
    .slice(path[1] === '[' ? 0 : 1)
    .map((step, i) => ({
      // Hive ignores whatever else a step holds.
      key: startsAtArray && i === 0 ? undefined : (/^[\w: \t-\r-]+/.exec(step)?.[0] ?? ''),
      indexes: [...step.matchAll(/\[(\d+|\*)\]/g)].map(([, index]) => (index === '*' ? index : Number(index))),
    }));
  return steps.some(({ key }) => key === '') ? undefined : steps;
}

/** In an array, a key gathers the values from each of its objects. */
function byKey(value: Json, key: string): Json {
  if (!Array.isArray(value)) return value instanceof Map ? (value.get(key) ?? null) : null;
  const gathered: Json[] = [];
  for (const item of value) {
    const found = item instanceof Map ? (item.get(key) ?? null) : null;
    if (Array.isArray(found)) found.forEach((each) => gathered.push(each));
    else if (found !== null) gathered.push(found);
  }
  return gathered.length > 0 ? gathered : null;
}

function byIndexes(value: Json, indexes: PathStep['indexes']): Json {
  let found = [value];
  for (const index of indexes) {
    const items: Json[] = [];
    for (const list of found) {
      if (Array.isArray(list)) for (const item of index === '*' ? list : list.slice(index, index + 1)) items.push(item);
    }
    found = items;
  }
  return found.length > 1 ? found : (found[0] ?? null);
}

export function followPath(document: Json, steps: readonly PathStep[]): Json {
  const [first] = steps;
  const [isArray, isObject] = [Array.isArray(document), document instanceof Map];
  if (!(first ? (first.key === undefined ? isArray : isObject) : isArray || isObject)) return null;
  return steps.reduce<Json>(
    (value, { key, indexes }) => byIndexes(key === undefined ? value : byKey(value, key), indexes),
    document,
  );
}
