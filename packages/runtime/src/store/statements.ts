/** Well within what SQLite and PostgreSQL take in one statement. */
const KEYS_PER_STATEMENT = 400;

/** Cuts a list of keys into parts that each fit one statement. */
export function* inParts<Key>(keys: readonly Key[]): Generator<Key[]> {
  for (let start = 0; start < keys.length; start += KEYS_PER_STATEMENT)
    yield keys.slice(start, start + KEYS_PER_STATEMENT);
}

/** `$1, $2, …` for a list of values in plain SQL. */
export function placeholders(values: readonly unknown[]): string {
  return values.map((_, index) => `$${index + 1}`).join(', ');
}

/** A driver copies all that a statement is given, and PostgreSQL's gets it as one string. */
export const TEXT_PER_STATEMENT = 4 * 2 ** 20;

/** The length of the rows' text. */
export function textLength(rows: readonly object[]): number {
  let length = 0;
  for (const row of rows) {
    for (const column in row) {
      const value: unknown = row[column as keyof object];
      if (typeof value === 'string') length += value.length;
    }
  }
  return length;
}

/** Cuts rows into batches that each suit one statement. A row that is too large for that goes alone. */
export function* inBatches<Row extends object>(rows: readonly Row[], mostRows = Infinity): Generator<Row[]> {
  let [batch, length]: [Row[], number] = [[], 0];
  for (const row of rows) {
    const added = textLength([row]);
    if (batch.length === mostRows || (batch.length > 0 && length + added > TEXT_PER_STATEMENT)) {
      yield batch;
      [batch, length] = [[], 0];
    }
    batch.push(row);
    length += added;
  }
  if (batch.length > 0) yield batch;
}
