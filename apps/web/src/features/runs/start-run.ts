import { runMutation, runQuery } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { UNREACHABLE } from '../../api/session.ts';
import { shortId } from '../../lib/format.ts';

const StartRun = graphql(`mutation StartRun($input: StartRunInput!) { startRun(input: $input) { id } }`);

const EarlierQuery = graphql(
  `query EarlierStart($key: String) { runs(filter: { search: $key }, first: 1) { nodes { id } } }`,
);

/**
 * Gives the run's id. Until a start has been answered, each try at that workflow from this tab carries the same
 * idempotency key, after a reload too. So a lost reply never makes two runs.
 */
export async function startRun(workflow: string, input: unknown): Promise<string> {
  const slot = `start ${workflow}`;
  // `randomUUID` is kept from pages that came over plain HTTP.
  const key =
    sessionStorage.getItem(slot) ?? `console-${crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36)}`;
  sessionStorage.setItem(slot, key);
  try {
    const { id } = (await runMutation(StartRun, { input: { workflow, input, idempotencyKey: key } })).startRun;
    sessionStorage.removeItem(slot);
    return id;
  } catch (error) {
    if ((error as Error).message === UNREACHABLE)
      throw new Error('No reply came, so the run may have started. Press Start again: it will not start twice.');
    const [earlier] = (await runQuery(EarlierQuery, { key })).runs.nodes;
    if (!earlier) throw error;
    sessionStorage.removeItem(slot);
    throw new Error(
      `Your earlier Start did go through, as run \`${shortId(earlier.id)}\`, with the input that it had then. Press Start again for a second run.`,
    );
  }
}
