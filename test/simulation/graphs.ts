import {
  allNodes,
  isPerformed,
  type Method,
  type NodeSpec,
  type Policy,
  type Skill,
  type Workflow,
} from '@reweave/engine';
import { conditionOn, digitOf } from '../../packages/engine/src/testing/random-workflow.ts';
import type { Random } from './random.ts';

const MODELS = ['north/small', 'south/small', 'east/large'];

const POLICY: Policy = {
  models: MODELS.map((id, tier) => ({ id, family: id.split('/')[0], tier, usdPerMillion: { input: 1, output: 1 } })),
  fallback: MODELS.slice(0, 2),
  reviewers: MODELS,
  planner: [],
  retry: { delayMs: 20, maxDelayMs: 200, maxWaitMs: 1000 },
  maxNodes: 60,
};

const COMMAND = { type: 'run', command: ['act'] } as const satisfies Method['action'];
const WORKER = { type: 'worker', queue: 'tasks' } as const;
const llm = (count: number) => ({ type: 'llm', prompt: 'Think.', models: MODELS.slice(0, count) }) as const;

const METHODS: Method[] = [
  { action: llm(1) },
  { action: llm(2) },
  { action: llm(2) },
  { action: COMMAND, idempotent: true },
  { action: COMMAND, idempotent: true, undo: COMMAND },
  { action: COMMAND, idempotent: true, undo: WORKER },
  { action: COMMAND, undo: COMMAND },
  { action: COMMAND, undo: COMMAND },
  { action: WORKER, undo: COMMAND },
  { action: WORKER },
  { action: COMMAND, undo: COMMAND, rate: { count: 5, perMs: 1000 } },
  { action: COMMAND },
  { action: COMMAND, pivot: true },
];

const SKILLS: Skill[] = [
  { name: 'spare', topics: [], method: { action: COMMAND, idempotent: true, skill: 'spare' } },
  { name: 'risky', topics: [], method: { action: COMMAND, undo: COMMAND, skill: 'risky' } },
  { name: 'expert', topics: ['law'], method: { action: llm(3), skill: 'expert' } },
];

/** What is wrong with a node whatever the weather. The scripted performer reads it from `with`. */
function flawOf(random: Random, needs: string[], others: string[]): Partial<NodeSpec> {
  const flaws: Partial<NodeSpec>[] = [
    {
      with: { items: [1, 2, 3, 4], halvings: random.between(1, 2) },
      split: 'items',
      splitAbove: random.pick([undefined, 2]),
    },
    { with: { blockedOn: random.pick(others) ?? 'nobody' } },
    { with: { blame: random.pick(needs) ?? 'nobody', times: random.between(1, 3) } },
    { with: { rejected: true, times: random.between(1, 5) }, check: random.pick([COMMAND, llm(1), WORKER]) },
    { with: { broken: true, times: random.between(1, 6) } },
  ];
  return random.pick(flaws);
}

/** Where in a workflow a graph lies, and how likely each of its nodes is to have each kind of control flow. */
interface Place {
  flow: number;
  depth: number;
  isInItem?: boolean;
}

/** A list that changes when that value does. None has an item twice, as the witness knows an item by its value. */
const listFrom = (value: string) => `=[["x", "y"], ["y", "x", "z"], ["x", "z"], ["y"], []][${digitOf(value)} % 5]`;

function actionOf(random: Random, needs: string[], others: string[]): Partial<NodeSpec> {
  const approve = random.pick([{}, { edit: ['amount'] }, { onReject: 'skip' }] as const);
  return {
    method: structuredClone(random.pick(METHODS)),
    ...(random.chance(0.15) && { check: random.pick([COMMAND, llm(1)]) }),
    ...(random.chance(0.1) && { approve }),
    ...(random.chance(0.2) && { alternatives: [random.pick(['spare', 'risky'])] }),
    ...(random.chance(0.2) && { commitment: random.pick(['committed', 'exploratory'] as const) }),
    ...(random.chance(0.25) && flawOf(random, needs, others)),
  };
}

function flowOf(random: Random, place: Place): Partial<NodeSpec> {
  const step = (action: Method['action'], rest?: Partial<NodeSpec>) => ({ method: { action }, ...rest });
  const timeoutMs = random.pick([300, 8000]);
  const limit = random.chance(0.3) ? { timeoutMs } : {};
  const leaves = [
    () => step({ type: 'value', value: '=needs' }),
    () => step({ type: 'sleep', forMs: random.pick([200, 7000]) }),
    () => step({ type: 'wait', event: 'ping', key: random.pick([undefined, 'k']) }, limit),
    () => step({ type: 'ask', question: 'Which?' }, limit),
  ];
  const group = () =>
    step({ type: 'group' }, { inner: graphOf(random, { ...place, depth: place.depth + 1 }), ...limit });
  const file = () => step({ type: 'workflow', name: 'other' }, { with: { seen: '=needs' } });
  return random.pick([...leaves, ...(place.depth < 2 ? [group, place.isInItem ? group : file] : [])])();
}

function nodeOf(random: Random, ids: string[], at: number, place: Place): NodeSpec {
  const id = ids[at];
  const needs = ids.slice(0, at).filter((_, earlier) => random.chance(earlier === at - 1 ? 0.7 : 0.25));
  const others = ids.filter((other) => other !== id && !needs.includes(other));
  const isFlow = () => random.chance(place.flow);
  const source = needs.length > 0 ? `needs.${random.pick(needs)}` : '1';
  // A job names only its innermost item, so the witness could not tell those of nested lists apart.
  const isEach = !place.isInItem && isFlow();
  const within = { ...place, isInItem: place.isInItem || isEach };
  let node = {
    id,
    needs: [],
    ...(isFlow() ? flowOf(random, within) : actionOf(random, needs, others)),
    ...(random.chance(0.15) && { optional: true, default: 'none', splitAbove: undefined }),
    ...(random.chance(0.2) && { tries: 2, outwaitMs: 600 }),
  } as NodeSpec;
  const wrap = (action: Method['action']) => ({ id, needs: [], method: { action }, inner: [node] });
  if (place.depth === 0 && isFlow() && random.chance(0.5)) {
    const [everyMs, onMax] = [random.pick([undefined, 300]), random.pick(['ask', 'keep'] as const)];
    node = wrap({ type: 'repeat', until: conditionOn('output'), max: 2, everyMs, onMax });
  }
  if (isEach) node = wrap({ type: 'each', items: listFrom(source), concurrency: random.pick([undefined, 1]) });
  return {
    ...node,
    needs,
    ...(needs.length > 0 && isFlow() && { needsAny: needs }),
    ...(isFlow() && { if: conditionOn(source) }),
  };
}

function graphOf(random: Random, place: Place): NodeSpec[] {
  const count = place.depth > 0 ? random.between(1, 2) : random.between(2, place.flow > 0 ? 4 : 6);
  const ids = ['a', 'b', 'c', 'd', 'e', 'constructor'].slice(0, count);
  return ids.map((_, at) => nodeOf(random, ids, at, place));
}

/** A workflow as the loader would give it, but for its templates, which are those of the engine's tests. */
export function randomWorkflow(random: Random, name: string, flow = random.pick([0, 0.25, 0.4])): Workflow {
  const workflow: Workflow = {
    name,
    directory: '/',
    ...(random.chance(0.2) && { output: '=needs.a' }),
    budget: random.chance(0.15) ? random.pick([{ tokens: 500 }, { timeMs: 400 }]) : {},
    concurrency: random.pick([1, 2, 32, 32]),
    repair: random.pick(['auto', 'auto', 'auto', 'auto', 'suggest', 'off'] as const),
    onCrash: random.chance(0.1) ? 'abort' : 'resume',
    escalation: {
      timeoutMs: random.pick([700, 86_400_000, 86_400_000]),
      onTimeout: random.pick(['fail', 'notify', 'default'] as const),
    },
    skills: structuredClone(SKILLS),
    nodes: graphOf(random, { flow, depth: 0 }),
    policy: { ...POLICY, planner: random.chance(0.3) ? [MODELS[2]] : [] },
  };
  const other = { ...workflow, name: 'other', nodes: graphOf(random, { flow, depth: 2 }) };
  return JSON.parse(JSON.stringify(flow > 0 ? { ...workflow, files: { other } } : workflow));
}

/** A step that soon gives an output, with a list and a branch that hang on it. */
export function correctableWorkflow(random: Random): Workflow {
  const step = (id: string) => ({ id, needs: [], method: structuredClone(random.pick(METHODS)) });
  const items = { action: { type: 'each', items: listFrom('needs.a') } } as const;
  const nodes: NodeSpec[] = [
    { id: 'a', needs: [], method: { action: COMMAND, idempotent: true } },
    { id: 'b', needs: ['a'], method: items, inner: [step('b')] },
    { ...step('c'), needs: ['a'], if: conditionOn('needs.a') },
  ];
  return { ...randomWorkflow(random, 'flow', 0), nodes, budget: {} };
}

/** Two models, and tools of any kind that refuse what is built from their answers, with or without saying which. */
export function refusedWorkflow(random: Random): Workflow {
  const model = (id: string) => ({ id, needs: [], method: { action: llm(random.between(1, 3)) } });
  const tool = (id: string) => ({
    id,
    needs: ['a', 'b'],
    method: structuredClone(random.pick(METHODS.filter(({ action }) => action.type !== 'llm'))),
    with: {
      country: '=needs.a.value',
      note: '=needs.b.value',
      refusal: random.pick(['Bad country.', 'No.']),
      times: random.pick([0, 1, 2, 9]),
    },
    ...(random.chance(0.2) && { approve: {} }),
  });
  return { ...randomWorkflow(random, 'flow', 0), nodes: [model('a'), model('b'), tool('c'), tool('d')] };
}

/** As its author may leave it before a replay: each action the same, described, or given other arguments. */
export function editedWorkflow(random: Random, workflow: Workflow): Workflow {
  const edited = structuredClone(workflow);
  for (const node of [...allNodes(edited.nodes)].filter(({ method }) => isPerformed(method.action))) {
    const edits = [{}, { description: 'What it does.' }, { with: { ...node.with, edition: random.between(1, 1e6) } }];
    Object.assign(node, random.pick(edits));
  }
  return edited;
}
