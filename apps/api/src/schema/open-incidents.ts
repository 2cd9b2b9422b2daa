import type { Store } from '@reweave/runtime';
import type { Key, Listing, Slice } from './paging.ts';

/** An open incident, and when its oldest matching escalation opened. */
interface Opening {
  id: string;
  at: number;
}

/** Each column's accepted values. A column without any is not filtered by. */
type Filter = Record<'workflow' | 'kind' | 'audience', string[] | undefined>;

/** Pages in the database, as each run that waits for approval is an incident of its own. */
export function openIncidents({ database }: Store, filter: Filter): Omit<Listing<Opening, never>, 'view'> {
  const values: string[] = [];
  let matches = `"status" = 'OPEN'`;
  for (const [column, accepted] of Object.entries(filter)) {
    if (!accepted) continue;
    const places = [...new Set(accepted)].map((value) => `$${values.push(value)}`);
    matches += places.length > 0 ? ` AND "${column}" IN (${places})` : ' AND FALSE';
  }
  const read = ({ above, below, direction, take }: Slice): Promise<Opening[]> => {
    const bound: Key[] = [...values];
    const beyond = (side: '<' | '>', keys?: Key[]): string =>
      keys ? `("openedAt", "incidentId") ${side} (${keys.map((key) => `$${bound.push(key)}`)})` : 'TRUE';
    // With no grouping, a page reads little more than its own rows. The nearest older member is the quickest to find.
    const text = `SELECT "incidentId" AS "id", "openedAt" AS "at" FROM "Escalation" oldest WHERE ${matches}
      AND (SELECT 1 FROM "Escalation" WHERE ${matches} AND "incidentId" = oldest."incidentId"
        AND ("openedAt", "id") < (oldest."openedAt", oldest."id") ORDER BY "openedAt" DESC, "id" DESC LIMIT 1) IS NULL
      AND ${beyond('>', above)} AND ${beyond('<', below)} ORDER BY 2 ${direction}, 1 ${direction} LIMIT $${bound.push(take)}`;
    return database.query(text, ...bound);
  };
  const count = async (): Promise<number> => {
    const text = `SELECT CAST(COUNT(DISTINCT "incidentId") AS INTEGER) AS "count" FROM "Escalation" WHERE ${matches}`;
    return (await database.query<{ count: number }>(text, ...values))[0]?.count ?? 0;
  };
  return { order: { at: 'number', id: 'string' }, read, count };
}
