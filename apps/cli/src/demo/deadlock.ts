import { EventEmitter, once } from 'node:events';
import type { Reply } from '@reweave/simulator';
import type { Stage } from './stage.ts';

const DEADLOCKED = "a shop that lists each customer's recent orders";
const SIMPLE = /the settings of app (\d+)/;

/**
 * A node's model in a bad spell: it cuts its first answer to each run in half, and holds the second back until every
 * run has asked again. So no success comes between the failures, and they open the node's breaker.
 */
function badSpell(runs: number, sql: string): (run: string) => Promise<Reply> {
  const [askedOnce, askedAgain] = [new Set<string>(), new Set<string>()];
  const spell = new EventEmitter();
  const over = once(spell, 'over');
  return async (run) => {
    const json = { sql: [sql] };
    const isFirst = !askedOnce.has(run);
    (isFirst ? askedOnce : askedAgain).add(run);
    if (isFirst) return { json, fault: 'malformed' };
    if (askedAgain.size === runs) spell.emit('over');
    await over;
    return { json };
  };
}

async function openBreakers({ models, run }: Stage, threshold: number): Promise<void> {
  const tables = badSpell(threshold, 'CREATE TABLE settings (name TEXT, value TEXT)');
  const queries = badSpell(threshold, 'SELECT * FROM settings');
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
export async function deadlockUnderOpenBreakers(stage: Stage, threshold: number): Promise<string> {
  let opening: Promise<void> | undefined;
  const end = stage.models.interfere(async ({ prompt }) => {
    if (!prompt.includes(DEADLOCKED)) return undefined;
    opening ??= openBreakers(stage, threshold);
    await opening;
  });
  return stage.run('deadlock', { product: DEADLOCKED }).finally(end);
}
