import { exec } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { METRICS } from '../apps/api/src/statistics/metrics.ts';
import { served } from '../apps/api/src/testing/served.ts';

const page = readFileSync('docs/api.md', 'utf8');
const blocks = (language) =>
  Array.from(page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms')), ([, body]) => body);

test('the curl example works', async () => {
  const api = await served();
  const [command, ...others] = blocks('sh');
  const env = { PATH: process.env.PATH, TOKEN: api.admin };
  const { stdout } = await promisify(exec)(command.replace('http://127.0.0.1:4000', api.server.url), { env });
  expect([JSON.parse(stdout), others]).toEqual([{ data: { viewer: { role: 'ADMIN', tenant: 'default' } } }, []]);
});

test('every GraphQL example works', async () => {
  const api = await served();
  const examples = new Map(blocks('graphql').map((text) => [/^\w+ (\w+)/.exec(text)[1], text]));
  const unused = new Set(examples.keys());
  const example = (name) => {
    unused.delete(name);
    return examples.get(name);
  };
  const run = (name, variables = {}) => api.ask(example(name), variables);

  const { id } = await run('Start', { workflow: 'breakable', key: 'once' });
  expect((await run('Start', { workflow: 'breakable', key: 'once' })).id).toBe(id);
  await expect.poll(() => run('Show', { run: id })).toMatchObject({ status: 'PAUSED' });
  expect(await run('Stuck')).toMatchObject({ totalCount: 1, nodes: [{ id, waitingCount: 1 }] });
  expect((await run('Progress', { run: id })).nodes).toMatchObject([{ id: 'load', progress: null }, {}, {}]);
  const heard = await api.subscribe(example('Follow'), { run: id, after: 1 });
  await expect.poll(() => heard.values[0]?.seq).toBe(2);

  const [{ escalation }] = (await run('Inbox')).nodes;
  expect(await run('Abort', { escalation: escalation.id })).toEqual({ status: 'RESOLVED', resolvedBy: 'ana' });
  await api.reach(id, 'FAILED');
  api.write('workflows/fixed');
  const replay = await run('Replay', { run: id });
  await expect
    .poll(() => api.ask('query($id: ID!) { replay(id: $id) { succeeded } }', replay))
    .toEqual({ succeeded: 1 });

  expect([await run('Send', { order: 'A-17' }), await run('Send', { order: 'A-17' })]).toEqual([true, false]);

  const outside = await run('Start', { workflow: 'outside' });
  const [{ token, context }] = await run('Claim', { queue: 'maths' });
  expect(await run('Heartbeat', { token })).toBe(true);
  await run('Complete', { token, output: context.with.n ** 2 });
  expect(await api.reach(outside.id, 'COMPLETED', 'nodes { scores }')).toMatchObject({
    output: { square: 49 },
    nodes: [{ scores: { accuracy: 0.9 } }],
  });

  const order = await api.reach(await api.start('simple', { order: 'A-10442' }), 'COMPLETED');
  expect(await run('Find')).toMatchObject({ totalCount: 1, nodes: [{ id: order.id }] });
  expect(await run('Figures')).toMatchObject({ total: { runs: 4 }, nodes: { 0: { nodeId: 'save' } } });

  expect(await run('Diagnose')).toEqual(JSON.parse(blocks('json')[0]));
  expect([...unused]).toEqual([]);
});

test('every metric is in the docs', () => {
  const documented = readFileSync('docs/monitoring.md', 'utf8').match(/(?<=^\| `reweave_)\w+/gm);
  expect(documented.sort()).toEqual(METRICS.map(({ name }) => name).sort());
});
