import type { Execute } from '@reweave/api';
import { ReweaveError } from '@reweave/engine';
import { selectionText } from './selections.ts';

/** Small enough for the default `limits.queryCost`, where each row is a whole escalation. */
const PAGE = 20;
const GROWTH = 1.25;

export interface Connection<Row> {
  page: { nodes: Row[]; pageInfo: { hasNextPage: boolean; endCursor: string } };
}

interface Page<Row> {
  rows: Row[];
  /** The `after` of the next page, if there may be one. */
  next?: string;
}

type ReadPage<Row> = (first: number, after?: string) => Promise<Page<Row>>;

export function pageOf<Row>({ page: { nodes, pageInfo } }: Connection<Row>): Page<Row> {
  return { rows: nodes, next: pageInfo.hasNextPage ? pageInfo.endCursor : undefined };
}

export function isOverLimit(error: unknown): boolean {
  return error instanceof ReweaveError && error.code === 'LIMIT_EXCEEDED';
}

/** Neither the server's limits nor the rows' sizes are known, so a page that is refused is halved, and then grows back. */
export async function readAll<Row>(read: ReadPage<Row>, largestPage: number, limit = Infinity): Promise<Row[]> {
  const all: Row[] = [];
  for (let first = largestPage, after: string | undefined; ; ) {
    try {
      const { rows, next } = await read(first, after);
      all.push(...rows);
      if (next === undefined || all.length >= limit) return all.slice(0, limit);
      after = next;
      first = Math.min(Math.ceil(first * GROWTH), largestPage);
    } catch (error) {
      if (first === 1 || !isOverLimit(error)) throw error;
      first = Math.floor(first / 2);
    }
  }
}

/** `query` is one that `listQuery` gives. */
export function readPages<Row>(
  execute: Execute,
  query: string,
  filter: object,
  { limit, largestPage = PAGE }: { limit?: number; largestPage?: number } = {},
): Promise<Row[]> {
  const read: ReadPage<Row> = async (first, after) =>
    pageOf(await execute<Connection<Row>>(query, { filter, first, after }));
  return readAll(read, largestPage, limit);
}

export function listQuery(field: string, filterType: string, row: object): string {
  return `query($filter: ${filterType}, $first: Int, $after: String) {
    page: ${field}(filter: $filter, first: $first, after: $after) {
      nodes ${selectionText(row)} pageInfo { hasNextPage endCursor }
    }
  }`;
}

export async function readOne<Row>(execute: Execute, field: string, id: string, row: object): Promise<Row | undefined> {
  const query = `query($id: ID!) { found: ${field}(id: $id) ${selectionText(row)} }`;
  return (await execute<{ found: Row | null }>(query, { id })).found ?? undefined;
}
