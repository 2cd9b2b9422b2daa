import { useSearchParams } from 'next/navigation';

export type Params = Record<string, string | number | readonly string[] | null | undefined>;

/** An address with these parameters laid over `base`. An empty value removes its parameter. */
export function href(path: string, params: Params, base = ''): string {
  const search = new URLSearchParams(base);
  for (const [name, value] of Object.entries(params)) {
    search.delete(name);
    for (const item of [value ?? []].flat()) if (item !== '') search.append(name, String(item));
  }
  return search.size > 0 ? `${path}?${search}` : path;
}

export function runHref(id: string, node?: string | null): string {
  return href('/run/', { id, node });
}

interface Url {
  get(name: string): string | undefined;
  /** The values of a parameter that are among `allowed`, so that an edited address cannot break a query. */
  all<T extends string>(name: string, allowed: readonly T[]): T[];
  /** Changes a filter, in place, and goes back to the list's first page. */
  set(params: Params): void;
  /** Changes a selection, as a step that Back undoes. */
  go(params: Params): void;
}

export function useUrl(): Url {
  const search = useSearchParams();
  return {
    get: (name) => search.get(name) || undefined,
    all: (name, allowed) => allowed.filter((value) => search.getAll(name).includes(value)),
    set: (params) =>
      history.replaceState(null, '', href(location.pathname, { page: null, ...params }, location.search)),
    go: (params) => history.pushState(null, '', href(location.pathname, params, location.search)),
  };
}
