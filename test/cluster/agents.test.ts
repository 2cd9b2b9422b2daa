import { expect, test } from 'vitest';
import { PATIENTLY, useCluster } from './cluster.ts';
import { call } from './witness.ts';

const models = ['openai/gpt-6.1-sol'];
const cluster = useCluster(
  {
    agent: {
      skills: {
        refund: { ...call(), approve: true },
        slow: { ...call(), idempotent: true },
        greet: { call: './greet.mjs#greet', idempotent: true },
      },
      nodes: { agent: { llm: { models, prompt: 'Help.', tools: ['refund', 'slow', 'greet', 'shop/count'] } } },
    },
  },
  { mcp: { shop: { run: [process.execPath, `${import.meta.dirname}/../agents/mcp-server.mjs`] } } },
);
cluster.project.write(
  'workflows/greet.mjs',
  `export const greet = ({ llm }) => llm({ models: ${JSON.stringify(models)}, prompt: 'Greet.' });`,
);

test('an agent waits for approval, outlives its worker, and repeats no finished turn or call', async () => {
  const { apis, witness, workers } = cluster;
  const moves = [['refund'], ['slow'], ['greet', 'count']];
  cluster.models.interfere(({ prompt, turns, results }) => {
    if (prompt.startsWith('Greet')) return { text: 'Hello.' };
    const calls = moves[turns]?.map((name) => ({ name, arguments: {} }));
    return calls ? { text: '', calls } : { text: results.slice(-2).join(' ') };
  });
  const id = await apis[0].startRun('agent', { hold: 'agent[2]/slow' });
  const { escalations } = await apis[0].reach(id, 'PAUSED');
  expect(witness.of(id)).toEqual([]);
  await apis[1].resolve({ id: escalations[0].id, action: 'APPROVE' });
  await expect.poll(() => witness.of(id), PATIENTLY).toHaveLength(2);
  await workers.find(({ child }) => child.pid === witness.of(id)[1].pid).stop('SIGKILL');
  witness.release();
  await expect.poll(async () => (await apis[1].run(id)).status, PATIENTLY).toBe('COMPLETED');
  expect((await apis[1].run(id)).output).toEqual({ agent: 'Hello. {"found":3}' });
  expect(witness.of(id).map(({ step }) => step)).toEqual(['agent[1]/refund', 'agent[2]/slow', 'agent[2]/slow']);
  expect(cluster.models.calls).toHaveLength(5);
});
