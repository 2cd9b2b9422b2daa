import type { Store } from '@reweave/runtime';
import type { Key, Listing, Slice } from './paging.ts';

/** An open incident, and when its oldest matching escalation opened. */
interface Opening {
  id: string;
  at: number;
}

/** Each column's accepted values. A column without any is not filtered by. */
type Filter = Record<'workflow' | 'kind' | 'audience', string[] | undefined>;

/** PostgreSQL reads no JSON that escapes a NUL or half a surrogate pair, so those escapes are changed first. */
const SUMMARY = {
  sqlite: `"record" ->> 'summary'`,
  postgresql: String.raw`CAST(REPLACE(REPLACE("record", '\u0000', '\u0020'), '\ud', '\u0') AS json) ->> 'summary'`,
};

function conditionOf(filter: Filter): { matches: string; values: string[] } {
  const values: string[] = [];
  let matches = `"status" = 'OPEN'`;
  for (const [column, accepted] of Object.entries(filter)) {
    if (!accepted) continue;
    const places = [...new Set(accepted)].map((value) => `$${values.push(value)}`);
    matches += places.length > 0 ? ` AND "${column}" IN (${places})` : ' AND FALSE';
  }
  return { matches, values };
}

/** The text of each escalation that the last search met. It does not change, and is costly to take from the record. */
const lastSearched = new WeakMap<Store, Map<string, string>>();

/** Words are compared here, as SQLite knows the letter case of ASCII alone. */
export async function searchIncidents(store: Store, filter: Filter, search: string): Promise<Opening[]> {
  const { database } = store;
  const { matches, values } = conditionOf(filter);
  const open = await database.query<Opening & { member: string }>(
    `SELECT "incidentId" AS "id", "openedAt" AS "at", "id" AS "member" FROM "Escalation" WHERE ${matches} ORDER BY 2 DESC`,
    ...values,
  );
  const texts = lastSearched.get(store) ?? new Map<string, string>();
  const oldestUnread = open.findLast(({ member }) => !texts.has(member));
  if (oldestUnread) {
    const rows = await database.query<{ id: string; text: string }>(
      `SELECT "id", "workflow" || ' ' || "nodeId" || ' ' || (${SUMMARY[database.provider]}) AS "text"
        FROM "Escalation" WHERE ${matches} AND "openedAt" >= $${values.length + 1}`,
      ...values,
      oldestUnread.at,
    );
    for (const { id, text } of rows) texts.set(id, text.toLowerCase());
  }
  const textOf = ({ member }: { member: string }): string => texts.get(member) ?? '';
  lastSearched.set(store, texts.size > open.length ? new Map(open.map((row) => [row.member, textOf(row)])) : texts);
  const words = search.toLowerCase().split(/\s+/);
  const found = open.filter((row) => words.every((word) => textOf(row).includes(word)));
  return [...new Map(found.map((row) => [row.id, row])).values()];
}

/** Pages in the database, as each run that waits for approval is an incident of its own. */
export function openIncidents({ database }: Store, filter: Filter): Omit<Listing<Opening, never>, 'view'> {
  const { matches, values } = conditionOf(filter);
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
