import { inParts, placeholders, type Store } from '@reweave/runtime';
import { foldCase } from '../search/text.ts';
import { allOf, type Fragment, isBeyond, isIn, query } from '../sql.ts';
import type { Listing, Slice } from './paging.ts';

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

function conditionOf(filter: Filter): Fragment {
  const accepted = Object.entries(filter).map(([column, values]) => isIn(`"${column}"`, values));
  return allOf([() => `"status" = 'OPEN'`, ...accepted]);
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
    for (const { member, id, at, text } of rows) into.set(member, { id, at, text: foldCase(text) });
  }
}

/** Words are compared here, as SQLite knows the letter case of ASCII alone. */
export async function searchIncidents(store: Store, filter: Filter, search: string): Promise<Opening[]> {
  // One text is many times quicker to fetch than thousands of rows.
  const [open] = await query<{ ids: string | null }>(
    store.database,
    (bind) => `SELECT string_agg("id", ' ') AS "ids" FROM "Escalation" WHERE ${conditionOf(filter)(bind)}`,
  );
  const isFiltered = Object.values(filter).some(Boolean);
  const ids = open?.ids?.split(' ') ?? [];
  const known = lastSearched.get(store) ?? new Map<string, Member>();
  await readMembers(
    store,
    ids.filter((id) => !known.has(id)),
    known,
  );
  // It starts afresh once most of them have closed.
  lastSearched.set(store, known.size > 2 * ids.length && !isFiltered ? new Map() : known);
  const words = foldCase(search).split(/\s+/);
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
  const matches = conditionOf(filter);
  const key = ['openedAt', 'incidentId'];
  // With no grouping, a page reads little more than its own rows. The nearest older member is the quickest to find.
  const read = ({ above, below, direction, take }: Slice): Promise<Opening[]> =>
    query(
      database,
      (bind) => `SELECT "incidentId" AS "id", "openedAt" AS "at" FROM "Escalation" oldest WHERE ${matches(bind)}
      AND (SELECT 1 FROM "Escalation" WHERE ${matches(bind)} AND "incidentId" = oldest."incidentId"
        AND ("openedAt", "id") < (oldest."openedAt", oldest."id") ORDER BY "openedAt" DESC, "id" DESC LIMIT 1) IS NULL
      AND ${isBeyond(key, '>', above)(bind)} AND ${isBeyond(key, '<', below)(bind)}
      ORDER BY 2 ${direction}, 1 ${direction} LIMIT ${bind(take)}`,
    );
  const count = async (): Promise<number> => {
    const [row] = await query<{ count: number }>(
      database,
      (bind) =>
        `SELECT CAST(COUNT(DISTINCT "incidentId") AS INTEGER) AS "count" FROM "Escalation" WHERE ${matches(bind)}`,
    );
    return row?.count ?? 0;
  };
  return { order: { at: 'number', id: 'string' }, read, count };
}
