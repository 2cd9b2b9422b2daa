/** Remembers what `make` gave for each key, and starts afresh when it is full. */
export function boundedCache<T>(capacity: number, make: (key: string) => T): (key: string) => T {
  const made = new Map<string, T>();
  return (key) => {
    if (made.has(key)) return made.get(key) as T;
    const value = make(key);
    if (made.size >= capacity) made.clear();
    made.set(key, value);
    return value;
  };
}
