import type { Execute } from '@reweave/api';
import { noSuchRun, type RunView } from '@reweave/runtime';
import { isOverLimit, readAll, readOne } from './queries.ts';
import { RUN, RUN_HEAD, RUN_LISTS, selectionText } from './selections.ts';

const LARGEST_PAGE = 1000;

type Lists = Pick<RunView, keyof typeof RUN_LISTS>;

function readList<Name extends keyof Lists>(execute: Execute, id: string, name: Name): Promise<Lists[Name][number][]> {
  const query = `query($id: ID!, $first: Int, $after: String) {
    run(id: $id) { rows: ${name}(first: $first, after: $after) ${selectionText(RUN_LISTS[name])} }
  }`;
  return readAll(async (first, after) => {
    const { run } = await execute<{ run: { rows: Lists[Name][number][] } | null }>(query, { id, first, after });
    if (!run) throw noSuchRun(id);
    return { rows: run.rows, next: run.rows[first - 1]?.id };
  }, LARGEST_PAGE);
}

/** In one answer if it fits, and otherwise in pages. Its status is read first, so nothing in it is older than that. */
export async function fetchRun(execute: Execute, id: string): Promise<RunView | undefined> {
  try {
    return await readOne<RunView>(execute, 'run', id, RUN);
  } catch (error) {
    if (!isOverLimit(error)) throw error;
  }
  const head = await readOne<Omit<RunView, keyof Lists>>(execute, 'run', id, { ...RUN_HEAD, input: true });
  if (!head) return undefined;
  return {
    ...head,
    nodes: await readList(execute, id, 'nodes'),
    mutations: await readList(execute, id, 'mutations'),
    escalations: await readList(execute, id, 'escalations'),
    warnings: await readList(execute, id, 'warnings'),
  };
}
