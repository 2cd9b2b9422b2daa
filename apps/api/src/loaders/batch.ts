import { inParts } from '@reweave/runtime';
import DataLoader from 'dataloader';

export type Loader<Key, Value> = Pick<DataLoader<Key, Value>, 'load'>;
export type ById<Value> = Loader<string, Value | undefined>;

/**
 * Gathers the loads of one tick into one read, and caches nothing. So a tenant's requests and subscribers can all
 * share it: each gets fresh rows, and five hundred who want one row cost one query.
 */
export function batched<Key, Value>(read: (keys: Key[]) => Promise<(key: Key) => Value>): Loader<Key, Value> {
  const loadAll = async (keys: readonly Key[]): Promise<Value[]> => {
    const names = keys.map((key) => JSON.stringify(key));
    const distinct = [...new Map(keys.map((key, index) => [names[index], key]))];
    const values = new Map<string | undefined, Value>();
    for (const part of inParts(distinct)) {
      const valueFor = await read(part.map(([, key]) => key));
      for (const [name, key] of part) values.set(name, valueFor(key));
    }
    return names.map((name) => values.get(name) as Value);
  };
  return new DataLoader(loadAll, { cache: false });
}

export function byId<Row extends { id: string }, Value>(
  read: (query: { where: { id: { in: string[] } } }) => Promise<Row[]>,
  view: (row: Row) => Value,
): ById<Value> {
  return batched(async (ids) => {
    const rows = new Map((await read({ where: { id: { in: ids } } })).map((row) => [row.id, view(row)]));
    return (id) => rows.get(id);
  });
}
