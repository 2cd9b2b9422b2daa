/** In a filter, null means the same as leaving the field out. */
export function withoutNulls<T extends object>(filter: T | null | undefined): { [K in keyof T]?: NonNullable<T[K]> } {
  return Object.fromEntries(Object.entries(filter ?? {}).filter(([, value]) => value !== null)) as object;
}

/** A condition for Prisma, or none if there is no list. */
export function inList<T>(values: T[] | undefined): { in: T[] } | undefined {
  return values && { in: [...new Set(values)] };
}
