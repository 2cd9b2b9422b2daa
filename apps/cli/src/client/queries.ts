import type { Execute } from '@reweave/api';
import { selectionText } from './selections.ts';

/** Small enough for the default `limits.queryCost`, where each row is a whole escalation. */
const PAGE = 20;

interface Page<Row> {
  page: { nodes: Row[]; pageInfo: { hasNextPage: boolean; endCursor: string } };
}

/** `query` takes `$filter` and `$after`, and names its connection `page`. */
export async function readPages<Row>(
  execute: Execute,
  query: string,
  filter: object,
  limit = Infinity,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (let after: string | undefined; ; ) {
    const { nodes, pageInfo } = (await execute<Page<Row>>(query, { filter, after })).page;
    rows.push(...nodes);
    if (!pageInfo.hasNextPage || rows.length >= limit) return rows.slice(0, limit);
    after = pageInfo.endCursor;
  }
}

export function listQuery(field: string, filterType: string, row: object): string {
  return `query($filter: ${filterType}, $after: String) {
    page: ${field}(filter: $filter, first: ${PAGE}, after: $after) {
      nodes ${selectionText(row)} pageInfo { hasNextPage endCursor }
    }
  }`;
}

export async function readOne<Row>(execute: Execute, field: string, id: string, row: object): Promise<Row | undefined> {
  const query = `query($id: ID!) { found: ${field}(id: $id) ${selectionText(row)} }`;
  return (await execute<{ found: Row | null }>(query, { id })).found ?? undefined;
}
