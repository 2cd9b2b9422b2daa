import type { Method, NodeSpec, Policy, Skill, Workflow } from '@reweave/engine';
import type { Random } from './random.ts';

const MODELS = ['north/small', 'south/small', 'east/large'];

const POLICY: Policy = {
  models: MODELS.map((id, tier) => ({ id, family: id.split('/')[0], tier, usdPerMillion: { input: 1, output: 1 } })),
  fallback: MODELS.slice(0, 2),
  reviewers: MODELS,
  planner: [],
  retry: { delayMs: 20, maxDelayMs: 200, maxWaitMs: 1000 },
  maxNodes: 40,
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
    { with: { items: [1, 2, 3, 4], halvings: random.between(1, 2) }, split: 'items' },
    { with: { blockedOn: random.pick(others) ?? 'nobody' } },
    { with: { blame: random.pick(needs) ?? 'nobody', times: random.between(1, 3) } },
    { with: { rejected: true, times: random.between(1, 5) }, check: random.pick([COMMAND, llm(1), WORKER]) },
    { with: { broken: true, times: random.between(1, 6) } },
  ];
  return random.pick(flaws);
}

function nodeOf(random: Random, ids: string[], place: number): NodeSpec {
  const id = ids[place];
  const needs = ids.slice(0, place).filter((_, earlier) => random.chance(earlier === place - 1 ? 0.7 : 0.25));
  const others = ids.filter((other) => other !== id && !needs.includes(other));
  return {
    id,
    needs,
    method: structuredClone(random.pick(METHODS)),
    ...(random.chance(0.15) && { check: random.pick([COMMAND, llm(1)]) }),
    ...(random.chance(0.1) && { approve: true }),
    ...(random.chance(0.15) && { optional: true, default: 'none' }),
    ...(random.chance(0.2) && { alternatives: [random.pick(['spare', 'risky'])] }),
    ...(random.chance(0.2) && { commitment: random.pick(['committed', 'exploratory'] as const) }),
    ...(random.chance(0.25) && flawOf(random, needs, others)),
  };
}

/** A workflow of up to six nodes, as the loader would give it. */
export function randomWorkflow(random: Random, name: string): Workflow {
  const ids = ['a', 'b', 'c', 'd', 'e', 'constructor'].slice(0, random.between(2, 6));
  return {
    name,
    directory: '/',
    ...(random.chance(0.2) && { output: '{{ needs.a }}' }),
    budget: random.chance(0.15) ? random.pick([{ tokens: 500 }, { timeMs: 400 }]) : {},
    concurrency: random.pick([1, 2, 32, 32]),
    repair: random.pick(['auto', 'auto', 'auto', 'auto', 'suggest', 'off'] as const),
    onCrash: random.chance(0.1) ? 'abort' : 'resume',
    escalation: {
      timeoutMs: random.pick([700, 86_400_000, 86_400_000]),
      onTimeout: random.pick(['fail', 'notify', 'default'] as const),
    },
    skills: structuredClone(SKILLS),
    nodes: ids.map((_, place) => nodeOf(random, ids, place)),
    policy: { ...POLICY, planner: random.chance(0.3) ? [MODELS[2]] : [] },
  };
}

/** As its author may leave it before a replay: each node the same, described, or given other arguments. */
export function editedWorkflow(random: Random, workflow: Workflow): Workflow {
  const edited = structuredClone(workflow);
  for (const node of edited.nodes) {
    const edits = [{}, { description: 'What it does.' }, { with: { ...node.with, edition: random.between(1, 1e6) } }];
    Object.assign(node, random.pick(edits));
  }
  return edited;
}
