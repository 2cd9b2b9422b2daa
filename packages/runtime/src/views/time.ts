export function timeView(ms: number): string {
  return new Date(ms).toISOString();
}

/** Views have every field, with null for what is absent, just as GraphQL answers. */
export function orNull<T, View>(value: T | null | undefined, view: (value: T) => View): View | null {
  return value === undefined || value === null ? null : view(value);
}
