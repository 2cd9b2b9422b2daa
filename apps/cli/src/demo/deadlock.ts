import { EventEmitter, once } from 'node:events';
import type { Reply } from '@reweave/simulator';
import type { ScenarioContext } from './context.ts';

const DEADLOCKED = "a shop that lists each customer's recent orders";
const SIMPLE = /the settings of app (\d+)/;

/**
 * A model that cuts its first answer to each run in half, and holds the second back until every
 * run has asked again. So no success comes between the failures, and they open the node's breaker.
 */
function failFirstAnswers(runs: number, sql: string): (run: string) => Promise<Reply> {
  const [askedOnce, askedAgain] = [new Set<string>(), new Set<string>()];
  const waiting = new EventEmitter();
  const over = once(waiting, 'over');
  return async (run) => {
    const json = { sql: [sql] };
    const isFirst = !askedOnce.has(run);
    (isFirst ? askedOnce : askedAgain).add(run);
    if (isFirst) return { json, fault: 'malformed' };
    if (askedAgain.size === runs) waiting.emit('over');
    await over;
    return { json };
  };
}

async function openBreakers({ models, run }: ScenarioContext, threshold: number): Promise<void> {
  const tables = failFirstAnswers(threshold, 'CREATE TABLE settings (name TEXT, value TEXT)');
  const queries = failFirstAnswers(threshold, 'SELECT * FROM settings');
  const end = models.interfere(({ prompt }) => {
    const app = SIMPLE.exec(prompt)?.[1];
    return app ? (prompt.includes('Design the SQL tables') ? tables : queries)(app) : undefined;
  });
  const products = Array.from({ length: threshold }, (_, index) => `the settings of app ${index + 1}`);
  await Promise.all(products.map((product) => run('deadlock', { product }))).finally(end);
}

/**
 * Runs the deadlock with both of its nodes' breakers open. An open breaker would keep the first stage from starting,
 * so other runs open them while its model is still thinking.
 */
export async function deadlockUnderOpenBreakers(context: ScenarioContext, threshold: number): Promise<string> {
  let opening: Promise<void> | undefined;
  const end = context.models.interfere(async ({ prompt }) => {
    if (!prompt.includes(DEADLOCKED)) return undefined;
    opening ??= openBreakers(context, threshold);
    await opening;
  });
  return context.run('deadlock', { product: DEADLOCKED }).finally(end);
}
