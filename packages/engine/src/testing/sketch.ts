// Workflows in a few words, for tests.

const tool = { type: 'call', module: './steps.mjs', name: 'step' };

/** `llm` is a list of models. Anything else is a tool: `safe` if it is idempotent, `undo` if it can be undone. */
function methodOf({ llm, safe, undo, pivot, snapshot, worker }, skill) {
  const action = llm ? { type: 'llm', prompt: 'Do it.', models: llm } : worker ? { type: 'worker', queue: 'q' } : tool;
  return { action, skill, idempotent: safe, undo: undo ? tool : undefined, pivot, snapshot };
}

function flowOf({ value, nodes, output, workflow, sleep, wait, ask }) {
  if (value !== undefined) return { type: 'value', value };
  if (nodes) return { type: 'group', output };
  if (workflow) return { type: 'workflow', name: workflow };
  if (sleep) return { type: 'sleep', forMs: sleep };
  return wait ? { type: 'wait', ...wait } : ask && { type: 'ask', question: ask };
}

/** `each` and `repeat` wrap the rest of the node, as the loader has them do. */
function nodeOf(id, { needs = [], needsAny, if: condition, each, concurrency, repeat, ...node }, skills) {
  const outer = { id, needs: [...needs, ...(needsAny ?? [])], needsAny, if: condition };
  if (each || repeat) {
    const action = each ? { type: 'each', items: each, concurrency } : { type: 'repeat', ...repeat };
    return {
      ...outer,
      method: { action },
      default: node.default,
      inner: [nodeOf(id, each ? { ...node, repeat } : node, skills)],
    };
  }
  const {
    llm,
    safe,
    undo,
    pivot,
    snapshot,
    worker,
    skill,
    check,
    approve,
    value,
    nodes,
    output,
    workflow,
    sleep,
    wait,
    ask,
    ...fields
  } = node;
  const method = methodOf(skill ? skills[skill] : node, skill);
  return {
    ...outer,
    ...fields,
    approve: approve === true ? {} : approve || undefined,
    check: check ? tool : undefined,
    method: { ...method, action: flowOf(node) || method.action },
    inner: nodes && nodesOf(nodes, skills),
  };
}

const nodesOf = (nodes, skills) => Object.entries(nodes).map(([id, node]) => nodeOf(id, node, skills));

/** A model's family is the part of its id before the slash, unless `models` says otherwise. */
export function sketch({
  nodes,
  skills = {},
  files,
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
    nodes: nodesOf(nodes, skills),
    files: files && Object.fromEntries(Object.entries(files).map(([name, file]) => [name, sketch(file)])),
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
