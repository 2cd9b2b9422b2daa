import { expect, test } from 'vitest';
import { scratchProject } from '../support/index.ts';
import { shop } from './shop.ts';

const STEPS = `import fs from 'node:fs';
const log = (line) => fs.appendFileSync(new URL('log', import.meta.url), line + '\\n');
export const bill = ({ input }) => (log('bill ' + input.amount), 'billed');
export const rate = () => fs.readFileSync(new URL('rate', import.meta.url), 'utf8');`;

test('a replay repeats no side effect that stands, unless its work has changed and a person approves', async () => {
  let isBroken = true;
  const { url, to } = await shop((path) => (path === '/ship' && isBroken ? 409 : 200));
  const charge = {
    http: { url: `${url}/charge`, body: { amount: '{{ input.amount }}', at: '{{ "now" | date: "%s%L" }}' } },
  };
  const rest = (first) => ({
    bill: { call: './steps.mjs#bill' },
    ship: { needs: [first, 'bill'], http: { url: `${url}/ship`, body: { to: '{{ input.address }}' } } },
  });
  const project = scratchProject({ 'workflows/steps.mjs': STEPS });
  project.workflow('order', { nodes: { charge, ...rest('charge') } });
  const api = await project.serve();
  const abortAndReplay = async (id, input) => {
    const { escalations } = await api.reach(id, 'PAUSED');
    await api.resolve({ id: escalations.at(-1).id, action: 'ABORT' });
    await api.reach(id, 'FAILED');
    await api.ask(
      'mutation($id: ID, $input: JSON) { replayDeadLetters(input: { filter: { runId: $id }, input: $input }) { id } }',
      { id, input },
    );
    const replayOf = async () =>
      (await api.ask('{ runs { nodes { id replayOf } } }')).runs.nodes.find((run) => run.replayOf === id);
    await expect.poll(replayOf).toBeDefined();
    return (await replayOf()).id;
  };
  const first = await api.startRun('order', { amount: 5, address: 'A' });
  await api.reach(first, 'PAUSED');

  // The finished step is renamed and described, and the failed one is the same work.
  project.workflow('order', {
    description: 'edited',
    nodes: { pay: { ...charge, description: 'Takes the money.' }, ...rest('pay') },
  });
  await expect
    .poll(async () => (await api.ask('{ workflows { description } }')).workflows[0].description)
    .toBe('edited');
  const second = await abortAndReplay(first);
  // A field that only the failed step reads is edited.
  const third = await abortAndReplay(second, { address: 'B', amount: 5 });
  const fourth = await abortAndReplay(third, { address: 'B', amount: 6 });
  const [one, two, three] = to('/ship').map(({ key }) => key);
  expect([two === one, three === one]).toEqual([true, false]);

  const { escalations } = await api.reach(fourth, 'PAUSED');
  expect([to('/charge').length, project.read('workflows/log')]).toEqual([1, 'bill 5\n']);
  expect(escalations.map(({ kind, summary }) => [kind, summary.includes(first)])).toEqual([
    ['APPROVAL', true],
    ['APPROVAL', true],
  ]);
  isBroken = false;
  for (const { id } of escalations) await api.resolve({ id, action: 'APPROVE' });
  await api.reach(fourth, 'COMPLETED');
  expect([to('/charge').length, project.read('workflows/log')]).toEqual([2, 'bill 5\nbill 6\n']);
});

test('a replay reuses neither a flagged output nor one built on it through an edge that a repair added', async () => {
  const project = scratchProject({
    'workflows/rate': 'wrong',
    'workflows/steps.mjs': `${STEPS}
      export const quote = ({ needs }) => { if (!needs.rate) throw Object.assign(new Error('no rate'), { blockedOn: 'rate' }); return needs.rate; };`,
  });
  const step = (name) => ({ call: `./steps.mjs#${name}`, idempotent: true });
  project.workflow('quote', { nodes: { rate: step('rate'), quote: step('quote') } });
  const api = await project.serve();
  const { id } = await api.reach(await api.startRun('quote'), 'COMPLETED');
  await api.ask('mutation($id: ID!) { flagOutput(runId: $id, nodeId: "rate", reason: "Old.") { id } }', { id });
  await api.resolve({ id: (await api.run(id)).escalations[0].id, action: 'ABORT' });
  await api.reach(id, 'FAILED');
  project.write('workflows/rate', 'right');
  await api.ask('mutation { replayDeadLetters(input: { filter: {} }) { id } }');
  await expect
    .poll(async () => (await api.ask('{ runs { nodes { output } } }')).runs.nodes[0].output)
    .toEqual({ rate: 'right', quote: 'right' });
});

test('a replay does not repeat a side effect that was reworded, regrouped or vouched for by a person', async () => {
  const { url, to } = await shop((path) => ({ '/ship': 409, '/unsure': 500 })[path] ?? 200);
  const post = (path, amount: unknown = 5) => ({ http: { url: `${url}/${path}`, body: { amount } } });
  const edits = {
    reworded: [
      { charge: post('reworded') },
      { pay: { ...post('reworded', '{{ with.n }}'), with: { n: 5 } } },
      'FAILURE',
    ],
    changed: [{ charge: post('changed') }, { pay: post('changed', 6) }, 'APPROVAL'],
    grouped: [{ pay: post('grouped') }, { pay: { nodes: { card: post('grouped') } } }, 'FAILURE'],
    ungrouped: [{ pay: { nodes: { card: post('ungrouped') } } }, { pay: post('ungrouped') }, 'APPROVAL'],
    unsure: [{ pay: post('unsure') }, { pay: post('unsure', 6) }, 'APPROVAL'],
  };
  const project = scratchProject();
  const write = (name, nodes, description) =>
    project.workflow(name, { description, nodes: { ...nodes, ship: { needs: Object.keys(nodes), ...post('ship') } } });
  for (const [name, [nodes]] of Object.entries(edits)) write(name, nodes, 'first');
  const api = await project.serve();
  const open = async (id) => (await api.reach(id, 'PAUSED')).escalations.at(-1);
  for (const [name, [, edited]] of Object.entries(edits)) {
    const id = await api.startRun(name);
    if (name === 'unsure') await api.resolve({ id: (await open(id)).id, action: 'PROVIDE_OUTPUT', output: 'paid' });
    await api.resolve({ id: (await open(id)).id, action: 'ABORT' });
    await api.reach(id, 'FAILED');
    write(name, edited, 'edited');
  }
  await expect.poll(async () => JSON.stringify(await api.ask('{ workflows { description } }'))).not.toContain('first');
  await api.ask('mutation { replayDeadLetters(input: { filter: {} }) { id } }');
  const replays = async () =>
    (await api.ask('{ runs { nodes { id workflow replayOf } } }')).runs.nodes.filter(({ replayOf }) => replayOf);
  await expect.poll(replays).toHaveLength(5);
  for (const { id, workflow } of await replays())
    expect([workflow, (await open(id)).kind, to(`/${workflow}`).length]).toEqual([workflow, edits[workflow][2], 1]);
});
