// The runtime may turn a field that holds a large value into a getter, so that the value need not stay in memory. Such a
// field reads and writes as any other. Code that only passes it on uses these functions, which do not fetch it.
import type { Json } from './json.ts';

export interface LazyValue {
  readonly value: Json;
}

const LAZY = Symbol('lazy fields');

type Holder = Record<string, unknown> & { [LAZY]?: Map<string, LazyValue> };

/** Undefined if it has none. */
export function lazyFieldsOf(holder: object): ReadonlyMap<string, LazyValue> | undefined {
  return (holder as Holder)[LAZY];
}

function setField(holder: object, key: string, value: unknown): void {
  (holder as Holder)[LAZY]?.delete(key);
  Object.defineProperty(holder, key, { value, enumerable: true, configurable: true, writable: true });
}

export function setLazyField(holder: object, key: string, lazy: LazyValue): void {
  if (!lazyFieldsOf(holder)) Object.defineProperty(holder, LAZY, { value: new Map() });
  (holder as Holder)[LAZY]?.set(key, lazy);
  Object.defineProperty(holder, key, {
    enumerable: true,
    configurable: true,
    get: () => lazy.value,
    set(value) {
      setField(this, key, value);
    },
  });
}

/** As `to[name] = from[key] ?? null`, and gives `to`. */
export function copyValue<To extends object>(from: object, key: string, to: To, name = key): To {
  const lazy = lazyFieldsOf(from)?.get(key);
  if (lazy) setLazyField(to, name, lazy);
  else if (name === '__proto__') setField(to, name, (from as Holder)[key] ?? null);
  else (to as Holder)[name] = (from as Holder)[key] ?? null;
  return to;
}

/** As `{ ...holder }`. */
export function shallowCopy<T extends object>(holder: T): T {
  return lazyFieldsOf(holder) ? merged(holder, {}) : { ...holder };
}

/** As `Object.assign({}, first, second)`. */
export function merged<First extends object, Second extends object>(first: First, second: Second): First & Second {
  if (!lazyFieldsOf(first) && !lazyFieldsOf(second)) return Object.assign({}, first, second);
  const both = {};
  for (const from of [first, second]) {
    for (const key of Object.keys(from)) {
      const lazy = lazyFieldsOf(from)?.get(key);
      if (lazy) setLazyField(both, key, lazy);
      else setField(both, key, (from as Holder)[key]);
    }
  }
  return both as First & Second;
}
