// Agents for the simulation: their workflows, and what their models say.
import type { AgentAction, AgentReply, Job, Method, NodeSpec, Skill, Workflow } from '@reweave/engine';
import { randomWorkflow } from './graphs.ts';
import type { Random } from './random.ts';

const COMMAND = { type: 'run', command: ['act'] } as const satisfies Method['action'];
const MODELS = ['north/small', 'south/small'];

const agentWith = (tools: string[], maxTurns: number): AgentAction => ({
  type: 'agent',
  prompt: 'Help.',
  models: MODELS,
  tools,
  maxTurns,
});

function tool(name: string, method: Partial<Method>, approve?: Skill['approve']): Skill {
  return { name, topics: [], method: { action: COMMAND, skill: name, ...method }, approve };
}

const TOOLS = [
  tool('look', { idempotent: true }),
  tool('pay', {}),
  tool('book', { undo: COMMAND }),
  tool('refund', { undo: COMMAND }, { edit: ['amount'] }),
  tool('ship', { pivot: true }),
  tool('queue', { action: { type: 'worker', queue: 'tasks' }, undo: COMMAND }),
  tool('clerk', { action: agentWith(['look', 'book'], 3) }),
];

/** The calls of each turn of the agent that is crashed at every write. Its first answer is then rejected. */
export const ERRAND = [['look', 'book', 'look'], ['pay'], ['refund', 'look']];

function withTools(workflow: Workflow, more: Partial<Workflow>): Workflow {
  return JSON.parse(JSON.stringify({ ...workflow, skills: [...workflow.skills, ...TOOLS], ...more }));
}

export function errandWorkflow(random: Random): Workflow {
  const method = { action: agentWith(ERRAND.flat(), 10) };
  const workflow = randomWorkflow(random, 'errand', 0);
  return withTools(workflow, {
    nodes: [{ id: 'a', needs: [], method, check: COMMAND, with: { rejected: true, times: 1 } }],
    budget: {},
    concurrency: 32,
    repair: 'auto',
    onCrash: 'resume',
    escalation: { timeoutMs: 86_400_000, onTimeout: 'fail' },
  });
}

/** An agent between two steps, so that it is built on an output that can be corrected, and is built on in its turn. */
export function agentWorkflow(random: Random): Workflow {
  const tools = TOOLS.map(({ name }) => name).filter((name) => name === 'look' || random.chance(0.5));
  const agent: NodeSpec = {
    id: 'b',
    needs: [],
    method: { action: agentWith(tools, random.pick([2, 4, 8])) },
    ...(random.chance(0.3) && { check: COMMAND, with: { rejected: true, times: random.between(1, 3) } }),
    ...(random.chance(0.2) && { alternatives: [random.pick(['spare', 'clerk'])] }),
    ...(random.chance(0.2) && { optional: true, default: 'none' }),
  };
  const items = { id: 'b', method: { action: { type: 'each', items: ['x', 'y'] } }, inner: [agent] } as NodeSpec;
  const nodes: NodeSpec[] = [
    { id: 'a', needs: [], method: { action: COMMAND, idempotent: true } },
    { ...(random.chance(0.3) ? items : agent), needs: ['a'] },
    {
      id: 'c',
      needs: ['b'],
      method: { action: COMMAND, undo: COMMAND },
      with: { blame: 'b', times: random.pick([0, 0, 1]) },
    },
  ];
  return withTools(randomWorkflow(random, 'flow', 0), { nodes });
}

/** Only `look` is ever asked for with the same arguments, so the witness knows any other call by its arguments. */
export function replyTo({ conversation: { agent, turn } }: Job, workflow: Workflow, random: Random): AgentReply {
  const count = random.pick(turn > 2 ? [0, 0, 1] : [0, 1, 1, 2, 3]);
  const names =
    workflow.name === 'errand'
      ? (ERRAND[turn - 1] ?? [])
      : Array.from({ length: count }, () => random.pick(agent.tools));
  const calls = names.map((name, index) => ({
    id: `${turn}-${index}`,
    name,
    tool: name,
    arguments: name === 'look' ? {} : { order: random.between(0, 1e9) },
  }));
  return { model: MODELS[0], text: `${random.between(0, 1e9)}`, calls };
}
