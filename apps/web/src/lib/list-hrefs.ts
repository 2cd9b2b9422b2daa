// The addresses of the lists behind the figures. Each holds exactly what its figure counts.
import { href, type Params } from './url.ts';

/** What a set of figures covers. */
export interface FigureScope {
  from: string;
  workflow?: string;
}

export const HEALING_LEVELS = ['1', '2', '3', '4'];

export function runsHref(scope: FigureScope, filters: Params = {}): string {
  return href('/runs/', { ...scope, ...filters });
}

export function healedHref(scope: FigureScope, level: string | string[] = HEALING_LEVELS): string {
  return runsHref(scope, { status: 'COMPLETED', level, degraded: 'no' });
}

export function degradedHref(scope: FigureScope): string {
  return runsHref(scope, { status: 'COMPLETED', degraded: 'yes' });
}

/** One row a repair, and unless `filters` says otherwise, only those that needed no person. */
export function repairsHref(scope: FigureScope, filters: Params): string {
  return href('/mutations/', { ...scope, rows: 'repairs', level: HEALING_LEVELS, ...filters });
}
