import type { Stage } from './stage.ts';

const DEADLOCKED = "a shop that lists each customer's recent orders";
const SIMPLE = 'a single table of settings';

/** The first answer of each stage is cut in half. The run heals, and counts once against each stage's breaker. */
async function runWithRejectedAnswers({ models, run }: Stage): Promise<void> {
  const rejected = new Set<string>();
  const end = models.interfere(({ prompt }) => {
    if (!prompt.includes(SIMPLE)) return undefined;
    const stage = prompt.includes('Design the SQL tables') ? 'tables' : 'queries';
    const isFirst = !rejected.has(stage);
    rejected.add(stage);
    const sql = stage === 'tables' ? 'CREATE TABLE settings (name TEXT, value TEXT)' : 'SELECT * FROM settings';
    return { json: { sql: [sql] }, fault: isFirst ? 'malformed' : undefined };
  });
  await run('deadlock', { product: SIMPLE }).finally(end);
}

/**
 * Runs the deadlock with both of its nodes' breakers open. An open breaker would keep the first stage from starting,
 * so they are opened while its model is still thinking, by other runs whose answers are rejected.
 */
export async function deadlockUnderOpenBreakers(stage: Stage, threshold: number): Promise<string> {
  let opening: Promise<void> | undefined;
  const openBreakers = async (): Promise<void> => {
    for (let failures = 0; failures < threshold; failures += 1) await runWithRejectedAnswers(stage);
  };
  const end = stage.models.interfere(async ({ prompt }) => {
    if (!prompt.includes(DEADLOCKED)) return undefined;
    opening ??= openBreakers();
    await opening;
  });
  return stage.run('deadlock', { product: DEADLOCKED }).finally(end);
}
