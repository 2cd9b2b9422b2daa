/** Adds a value to the list of its key. */
export function appendTo<Value>(lists: Map<string, Value[]>, key: string, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** Gives the rows that have a key, in their order. */
export function lookupBy<Row>(rows: Row[], keyOf: (row: Row) => string): (key: string) => Row[] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) appendTo(groups, keyOf(row), row);
  return (key) => groups.get(key) ?? [];
}
