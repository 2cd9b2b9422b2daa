// Workflows in a few words, for tests.

const tool = { type: 'call', module: './steps.mjs', name: 'step' };

/** `llm` is a list of models. Anything else is a tool: `safe` if it is idempotent, `undo` if it can be undone. */
function methodOf({ llm, safe, undo, pivot, snapshot, worker }, skill) {
  const action = llm ? { type: 'llm', prompt: 'Do it.', models: llm } : worker ? { type: 'worker', queue: 'q' } : tool;
  return { action, skill, idempotent: safe, undo: undo ? tool : undefined, pivot, snapshot };
}

/** A model's family is the part of its id before the slash, unless `models` says otherwise. */
export function sketch({
  nodes,
  skills = {},
  models = {},
  reviewers = [],
  planner = [],
  fallback = [],
  maxNodes = 1000,
  ...rest
}) {
  const all = [...Object.values(nodes), ...Object.values(skills)].flatMap(({ llm = [] }) => llm);
  const named = new Set([...all, ...Object.keys(models), ...reviewers, ...planner, ...fallback]);
  const workflow = {
    name: 'flow',
    directory: '/flow',
    budget: {},
    concurrency: 32,
    repair: 'auto',
    onCrash: 'resume',
    escalation: { timeoutMs: 86_400_000, onTimeout: 'fail' },
    skills: Object.entries(skills).map(([name, skill]) => ({
      name,
      topics: skill.topics ?? [],
      method: methodOf(skill, name),
    })),
    nodes: Object.entries(nodes).map(([id, node]) => {
      const { llm, safe, undo, pivot, snapshot, worker, skill, check, ...fields } = node;
      return {
        id,
        needs: [],
        ...fields,
        check: check ? tool : undefined,
        method: methodOf(skill ? skills[skill] : node, skill),
      };
    }),
    policy: {
      models: [...named].map((id) => ({ id, family: id.split('/')[0], tier: 1, ...models[id] })),
      fallback,
      reviewers,
      planner,
      retry: { delayMs: 1000, maxDelayMs: 30_000, maxWaitMs: 600_000 },
      maxNodes,
    },
    ...rest,
  };
  return JSON.parse(JSON.stringify(workflow));
}
