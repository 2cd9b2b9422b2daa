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
