import { type Store, storedKey } from '@reweave/runtime';
import { type Bind, countRows, type Fragment, query } from '../sql.ts';
import { indexNewRuns } from './index-runs.ts';
import { foldCase } from './text.ts';

/** With more matches than this, a page is filled sooner by trying the newest runs than by sorting all that match. */
const MANY = 5000;
/** A short term is looked up by the trigrams that begin with it, unless they are more than this. */
const MOST_TRIGRAMS = 200;
/** Or unless their number times their runs is more than this, which is what it costs the index to merge them. */
const MOST_MERGING = 1_000_000;

/** What a run must meet besides the search. */
interface RunCondition {
  meets: Fragment;
  /** `Run`, as a statement should name it to try the condition on many runs. */
  runs: string;
}

/** The runs that a search finds. */
interface SearchMatch {
  /** A condition on `Run`, for a statement that reads a page. */
  forPage: Fragment;
  /** How many they are, or how many of them meet a filter. */
  count(filter?: RunCondition): Promise<number>;
}

/** The texts that hold a term, as the source of a statement. */
interface Hits {
  rows: Fragment;
  /** The same, with a column `runId`. */
  runs: Fragment;
}

function countBoth(store: Store, filter: Fragment, matches: Fragment, runs = '"Run"'): Promise<number> {
  return countRows(store.database, (bind) => `${runs} WHERE ${filter(bind)} AND ${matches(bind)}`);
}

/** The planner knows how common a pattern is, and chooses for itself. */
function onPostgresql(store: Store, terms: string[]): SearchMatch {
  const patterns = terms.map((term) => `%${term.replace(/[\\%_]/g, '\\$&')}%`);
  const texts = (bind: Bind): string =>
    `"RunSearch" WHERE ${patterns.map((pattern) => `"text" LIKE ${bind(pattern)}`).join(' OR ')}`;
  const matches: Fragment = (bind) => `"id" IN (SELECT "runId" FROM ${texts(bind)})`;
  return {
    forPage: matches,
    count: (filter) => (filter ? countBoth(store, filter.meets, matches) : countRows(store.database, texts)),
  };
}

function byTrigrams(terms: string[]): Hits {
  const phrases = terms.map((term) => `"${term.replaceAll('"', '""')}"`).join(' OR ');
  const rows: Fragment = (bind) => `"_RunTrigrams" (${bind(phrases)}) AS hits`;
  return { rows, runs: (bind) => `${rows(bind)} CROSS JOIN "_RunNumber" ON "number" = hits.rowid` };
}

/** For a term too short to have a trigram of its own. */
async function byBeginning(store: Store, term: string): Promise<Hits> {
  const trigrams = await query<{ term: string; doc: number }>(
    store.database,
    (bind) => `SELECT "term", "doc" FROM "_RunTrigramList"
      WHERE "term" >= ${bind(term)} AND "term" <= ${bind(`${term}\u{10ffff}\u{10ffff}`)} LIMIT ${MOST_TRIGRAMS}`,
  );
  const merging = trigrams.length * trigrams.reduce((sum, { doc }) => sum + doc, 0);
  if (trigrams.length < MOST_TRIGRAMS && merging < MOST_MERGING)
    // The term itself finds nothing, and keeps the query from being empty.
    return byTrigrams([term, ...trigrams.map((trigram) => trigram.term)]);
  const rows: Fragment = (bind) => `"RunSearch" WHERE "text" GLOB ${bind(`*${term.replace(/[*?[]/g, '[$&]')}*`)}`;
  return { rows, runs: rows };
}

async function onSqlite(store: Store, terms: string[], hits: Hits): Promise<SearchMatch> {
  const some = await countRows(store.database, (bind) => `(SELECT 1 FROM ${hits.rows(bind)} LIMIT ${MANY})`);
  if (some < MANY) {
    const [{ ids } = { ids: '[]' }] = await query<{ ids: string }>(
      store.database,
      (bind) => `SELECT json_group_array("runId") AS "ids" FROM ${hits.runs(bind)}`,
    );
    const listed: Fragment = (bind) => `"id" IN (SELECT value FROM json_each(${bind(ids)}))`;
    return { forPage: listed, count: async (filter) => (filter ? countBoth(store, filter.meets, listed) : some) };
  }
  const tryEach: Fragment = (bind) =>
    `(SELECT ${terms.map((term) => `instr("text", ${bind(term)})`).join(' OR ')} FROM "RunSearch" WHERE "runId" = "id")`;
  // It works from the smallest of three sets: the runs that meet the filter, those that do not, and the matches.
  const countWithin = async ({ meets, runs }: RunCondition): Promise<number> => {
    const inside = await countRows(store.database, (bind) => `"Run" WHERE ${meets(bind)}`);
    if (inside < MANY) return countBoth(store, meets, tryEach);
    const outside = (await countRows(store.database, () => '"Run"')) - inside;
    const found = await countRows(
      store.database,
      (bind) => `(SELECT 1 FROM ${hits.rows(bind)} LIMIT ${outside < inside ? -1 : inside})`,
    );
    // Those outside cost about twice as much each, as no index leads to them.
    if (found < Math.min(inside, 2 * outside))
      return countBoth(store, meets, (bind) => `"id" IN (SELECT "runId" FROM ${hits.runs(bind)})`, runs);
    if (inside <= outside) return countBoth(store, meets, tryEach, runs);
    return found - (await countBoth(store, (bind) => `(${meets(bind)}) IS NOT TRUE`, tryEach, runs));
  };
  return { forPage: tryEach, count: (filter) => (filter ? countWithin(filter) : countRows(store.database, hits.rows)) };
}

/** Undefined for a blank search, which every run meets. */
export async function matchRuns(store: Store, search: string): Promise<SearchMatch | undefined> {
  // Lists show a short id after an ellipsis, which is copied with it.
  const term = foldCase(search.trim().replace(/^…(?=.)/, ''));
  if (term === '') return undefined;
  await indexNewRuns(store);
  const isShort = [...term].length < 3;
  // Of a long key, a run of format 1 has only the digest.
  const terms = isShort || storedKey(search) === search ? [term] : [term, storedKey(search)];
  if (store.database.provider === 'postgresql') return onPostgresql(store, terms);
  return onSqlite(store, terms, isShort ? await byBeginning(store, term) : byTrigrams(terms));
}
