import { type Json, ReweaveError } from '@reweave/engine';
import type { Limits } from '@reweave/runtime';

export const DEFAULT_PAGE_SIZE = 50;

export type Key = string | number;

export interface PageArguments {
  first?: number | null;
  after?: string | null;
  last?: number | null;
  before?: string | null;
}

export interface ListPage<Node> {
  edges: { cursor: string; node: Node }[];
  hasNextPage: boolean;
  hasPreviousPage: boolean;
}

/** Each of the two is read only if it is asked for. */
export interface PagedList<Node> {
  page(): Promise<ListPage<Node>>;
  /** It may stop once it has reached `upTo`. */
  count(upTo?: number): Promise<number>;
}

/** The rows that come strictly between two cursors' keys, from the lowest or from the highest. */
export interface Slice {
  above?: Key[];
  below?: Key[];
  direction: 'asc' | 'desc';
  take: number;
}

export interface Listing<Row, Node> {
  /** The columns that order the rows and tell them apart. A cursor holds their values, so new rows shift no page. */
  order: { [Column in keyof Row]?: 'string' | 'number' };
  oldestFirst?: boolean;
  read(slice: Slice): Promise<Row[]>;
  count(upTo?: number): Promise<number>;
  view(row: Row): Node | Promise<Node>;
}

export function checkSize(name: string, size: number, most: number): number {
  if (size < 0) throw new ReweaveError('BAD_USER_INPUT', `${name} cannot be negative.`);
  if (size > most) throw new ReweaveError('LIMIT_EXCEEDED', `${name} is ${size}, and the limit is ${most}.`);
  return size;
}

/** The cursor of a list that is ordered by one number is that number. Any other is opaque. */
function writeCursor(keys: unknown[]): string {
  if (keys.length === 1 && typeof keys[0] === 'number') return String(keys[0]);
  return Buffer.from(JSON.stringify(keys)).toString('base64url');
}

function readCursor(cursor: string | null | undefined, types: unknown[]): Key[] | undefined {
  if (cursor === null || cursor === undefined) return undefined;
  try {
    const keys: Json[] = /^\d{1,9}$/.test(cursor)
      ? [Number(cursor)]
      : JSON.parse(Buffer.from(cursor, 'base64url').toString());
    if (keys.map((key) => typeof key).join() === types.join()) return keys as Key[];
  } catch {
    // Refused below, like a cursor of another list.
  }
  throw new ReweaveError('BAD_USER_INPUT', 'The cursor is not one of this list. Pass a cursor from its pageInfo.');
}

export function paginate<Row, Node>(args: PageArguments, limits: Limits, listing: Listing<Row, Node>): PagedList<Node> {
  const backward = typeof args.last === 'number';
  if (backward && typeof args.first === 'number') {
    throw new ReweaveError('BAD_USER_INPUT', 'Give either first or last, not both.');
  }
  const asked = args.last ?? args.first ?? Math.min(DEFAULT_PAGE_SIZE, limits.pageSize);
  const size = checkSize(backward ? 'last' : 'first', asked, limits.pageSize);
  const [after, before] = [args.after, args.before].map((cursor) => readCursor(cursor, Object.values(listing.order)));
  const bounds = listing.oldestFirst ? { above: after, below: before } : { above: before, below: after };
  const direction = Boolean(listing.oldestFirst) === backward ? 'desc' : 'asc';
  const columns = Object.keys(listing.order) as (keyof Row)[];

  const edgeOf = async (row: Row): Promise<{ cursor: string; node: Node }> => ({
    cursor: writeCursor(columns.map((column) => row[column])),
    node: await listing.view(row),
  });
  const read = async (): Promise<ListPage<Node>> => {
    const rows = await listing.read({ ...bounds, direction, take: size + 1 });
    const edges = await Promise.all(rows.slice(0, size).map(edgeOf));
    const more = rows.length > size;
    if (backward) return { edges: edges.reverse(), hasNextPage: Boolean(before), hasPreviousPage: more };
    return { edges, hasNextPage: more, hasPreviousPage: Boolean(after) };
  };
  let page: Promise<ListPage<Node>> | undefined;
  return { page: () => (page ??= read()), count: listing.count };
}
