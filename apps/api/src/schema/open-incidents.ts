import { inParts, placeholders, type Store } from '@reweave/runtime';
import { fold } from '../search/text.ts';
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

/** An escalation, as its incident's opening, with the text that a search is matched against. */
type Member = Opening & { text: string };

/** The escalations that the last search met, by id. They do not change, and are costly to take from their records. */
const lastSearched = new WeakMap<Store, Map<string, Member>>();

async function readMembers({ database }: Store, ids: string[], into: Map<string, Member>): Promise<void> {
  for (const part of inParts(ids)) {
    const rows = await database.query<Member & { member: string }>(
      `SELECT "id" AS "member", "incidentId" AS "id", "openedAt" AS "at",
        "workflow" || ' ' || "nodeId" || ' ' || (${SUMMARY[database.provider]}) AS "text"
        FROM "Escalation" WHERE "id" IN (${placeholders(part)})`,
      ...part,
    );
    for (const { member, id, at, text } of rows) into.set(member, { id, at, text: fold(text) });
  }
}

/** Words are compared here, as SQLite knows the letter case of ASCII alone. */
export async function searchIncidents(store: Store, filter: Filter, search: string): Promise<Opening[]> {
  const { matches, values } = conditionOf(filter);
  // One text is many times quicker to fetch than thousands of rows.
  const [open] = await store.database.query<{ ids: string | null }>(
    `SELECT string_agg("id", ' ') AS "ids" FROM "Escalation" WHERE ${matches}`,
    ...values,
  );
  const isFiltered = values.length > 0;
  const ids = open?.ids?.split(' ') ?? [];
  const known = lastSearched.get(store) ?? new Map<string, Member>();
  await readMembers(
    store,
    ids.filter((id) => !known.has(id)),
    known,
  );
  // It starts afresh once most of them have closed.
  lastSearched.set(store, known.size > 2 * ids.length && !isFiltered ? new Map() : known);
  const words = fold(search).split(/\s+/);
  const oldest = new Map<string, Opening>();
  for (const id of ids) {
    const member = known.get(id);
    if (!member || !words.every((word) => member.text.includes(word))) continue;
    if (member.at < (oldest.get(member.id)?.at ?? Number.POSITIVE_INFINITY)) oldest.set(member.id, member);
  }
  return [...oldest.values()];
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
