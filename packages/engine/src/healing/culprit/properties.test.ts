// Random pipelines in which tools refuse what models gave them, with no hint and with nobody to ask.
import { ok, deepStrictEqual as same } from 'node:assert';
import { beforeAll, expect, test } from 'vitest';
import { definitionIdOf, isFinished, isRepeatable, rebuild, recordsOf } from '../../index.ts';
import { dice } from '../../testing/dice.ts';
import { fails, Story } from '../../testing/play.ts';

const SEEDS = Number(process.env.PROPERTY_RUNS ?? 300);
const plain = (value) => JSON.parse(JSON.stringify(value));

/** Ways to hand a value on. Each gives a node that reads `source`, and the path to the value in its output. */
const RELAYS = [
  (source) => [{ value: { kept: `=${source}` } }, '.kept'],
  (source) => [{ nodes: { inner: { value: `=${source}` } }, output: '=needs.inner' }, ''],
  (source) => [{ workflow: 'other', with: { given: `=${source}` } }, '.pass'],
  (source) => [{ value: `=${source}`, repeat: { until: '=job.round > 1', max: 2 } }, ''],
  (source) => [{ safe: true, with: { echo: `=${source}` } }, '.echo'],
];

function pipelineOf({ one, below, chance }) {
  const nodes = {};
  const sources = [{ path: 'input.value' }];
  for (let count = 1 + below(3); count > 0; count -= 1) {
    const id = `model${count}`;
    nodes[id] = {
      llm: one(['a/m'], ['a/m', 'b/m']),
      schema: { type: 'object', ...(chance(0.2) && { properties: { value: {}, other: {} } }) },
      ...(chance(0.3) && { needs: sources.flatMap(({ node }) => node ?? []).slice(0, 1) }),
    };
    sources.push({ node: id, path: `needs.${id}.value`, model: id });
  }
  for (let count = below(4); count > 0; count -= 1) {
    const { node, path, model } = one(...sources);
    const [relay, suffix] = one(...RELAYS)(path);
    nodes[`relay${count}`] = { ...relay, needs: node ? [node] : [] };
    sources.push({ node: `relay${count}`, path: `needs.relay${count}${suffix}`, model });
  }
  const tools = {};
  for (let count = 1 + below(3); count > 0; count -= 1) {
    const [first, second] = [one(...sources), one(...sources)];
    const isEach = chance(0.3);
    nodes[`tool${count}`] = {
      ...one({}, {}, { safe: true }, { undo: true }, { undo: true }, { pivot: true }),
      needs: [...new Set([first.node, second.node])].filter(Boolean),
      with: { country: isEach ? '=item' : `=${first.path}`, note: `=${second.path}` },
      ...(isEach && { each: ['fine', `=${first.path}`, `=${first.path}`] }),
      optional: chance(0.15),
    };
    tools[`tool${count}`] = { model: first.model, wording: one('names', 'names', 'opaque'), isBroken: chance(0.1) };
  }
  const files = { other: { nodes: { pass: { value: '=input.given' } } } };
  return { definition: { nodes, files, repair: one('auto', 'auto', 'auto', 'suggest') }, tools };
}

function storyOf(seed) {
  const roll = dice(seed);
  const { one, below, chance } = roll;
  const { definition, tools } = pipelineOf(roll);
  const input = { value: one('fine', 'fine', 'fine', 'unfit') };
  const argumentsOf = (job) => story.render.value(job.node.with, job).value;
  const world = { standing: new Map(), repeated: [] };
  const steps = {};
  const undos = {};
  const habits = {};
  for (const id of Object.keys(definition.nodes)) {
    habits[id] = one('right', 'listens', 'listens', 'second', 'stubborn', 'erratic');
    const answer = ({ feedback, model }) =>
      ({ right: true, listens: !!feedback, second: model === 'b/m', erratic: chance(0.3) })[habits[id]];
    if (id.startsWith('model')) steps[id] = (job) => ({ value: answer(job) ? 'fine' : 'unfit' });
    if (id.startsWith('relay')) steps[id] = argumentsOf;
    if (!tools[id]) continue;
    undos[id] = ({ node }) => void world.standing.delete(node.id);
    steps[id] = (job) => {
      const { node } = job;
      const isRefused = tools[id].isBroken || argumentsOf(job).country !== 'fine';
      if (world.standing.has(node.id) && !isRepeatable(node.method)) world.repeated.push(node.id);
      // A service with an undo or a pivot is taken to have done part of its work before it refuses.
      if (!isRefused || node.method.undo || node.method.pivot) world.standing.set(node.id, true);
      const message = tools[id].wording === 'names' ? 'HTTP 422: country is invalid' : 'HTTP 422.';
      return isRefused ? fails('ACTION_FAILED', message, { status: 422, retryable: false }) : 'saved';
    };
  }
  const story = new Story(definition, { input, steps, undos, pick: below });
  return Object.assign(story.run(), { seed, definition, tools, habits, input, world });
}

let stories = [];
beforeAll(() => {
  stories = Array.from({ length: SEEDS }, (_, place) => storyOf(place + 1));
}, 600_000);

const property = (name, check) =>
  test(name, { timeout: 600_000 }, () => {
    for (const story of stories.toSorted((a, b) => a.events.length - b.events.length)) {
      try {
        check(story);
      } catch (error) {
        throw new Error(`Seed ${story.seed}: ${JSON.stringify(story.definition.nodes)}${story.transcript}`, {
          cause: error,
        });
      }
    }
  });

const dataOf = ({ events }, wanted) => events.filter(({ type }) => type === wanted).map(({ data }) => data);

test('the stories heal, undo, wait for writes in flight, clear suspects and ask people', () => {
  const count = (holds) => stories.filter(holds).length;
  const counts = [
    count((story) => story.status === 'COMPLETED' && dataOf(story, 'NodeBlamed').length > 0),
    count((story) => dataOf(story, 'UndoFinished').length > 0),
    count((story) => dataOf(story, 'FaultTraced').some(({ awaited }) => awaited.length > 0)),
    count((story) => story.warnings.includes('FALSE_POSITIVE')),
    count((story) => story.escalation?.nodeId.startsWith('model')),
    count((story) => story.escalation?.nodeId.startsWith('tool')),
  ];
  expect(Math.min(...counts)).toBeGreaterThan(3);
});

property('inferred blame never repeats a side effect', ({ world }) => same(world.repeated, []));

property('inferred blame ends within a bound, in a result or a question', (story) => {
  ok(isFinished(story.status) || story.escalation, `It is ${story.status}, and nobody was asked.`);
  for (const id of Object.keys(story.definition.nodes))
    ok(dataOf(story, 'NodeBlamed').filter(({ nodeId }) => nodeId === id).length <= 12, `${id} was blamed too often.`);
  for (const { spec, phase } of story.state.nodes.values())
    ok(
      phase.type !== 'Failed' ||
        story.node(phase.causedBy).escalationId ||
        story.node(phase.causedBy).phase.type !== 'Done',
      `${spec.id} waits for nothing.`,
    );
});

property("inferred blame keeps the ladder's order", ({ events }) => {
  const highest = new Map();
  for (const { type, data } of events) {
    if (type !== 'LevelPassed' && type !== 'RepairStarted') continue;
    ok(data.level <= (highest.get(data.nodeId) ?? 0) + 1, `${data.nodeId} entered level ${data.level} too soon.`);
    highest.set(data.nodeId, Math.max(highest.get(data.nodeId) ?? 0, data.level));
  }
});

property('a complaint that names a field blames first the model that gave it, and none if the input did', (story) => {
  for (const { nodeId, accuser, suspicion } of dataOf(story, 'NodeBlamed')) {
    const tool = story.tools[definitionIdOf(accuser)];
    const hasCopies = Object.values(story.definition.nodes).some((node) => node.with?.echo);
    if (tool.wording !== 'names' || hasCopies) continue;
    ok(tool.model, `${accuser} blamed ${nodeId} for the input.`);
    same(suspicion.isGuess, nodeId !== tool.model);
  }
});

property('a run heals if its models listen and all that it does can be taken back', (story) => {
  const { definition, tools, habits, input } = story;
  const isMendable = ([id, { safe, undo }]) =>
    id.startsWith('model')
      ? ['right', 'listens'].includes(habits[id])
      : !tools[id] || ((safe || undo) && !tools[id].isBroken);
  if (input.value === 'fine' && Object.entries(definition.nodes).every(isMendable)) same(story.status, 'COMPLETED');
});

property('replay gives the live state', ({ state, events }) =>
  same(plain(recordsOf(rebuild(events))), plain(recordsOf(state))),
);
