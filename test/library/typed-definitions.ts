// The packaging test compiles this against the installed package's types.
import { createRuntime, defineWorkflow, type NodeDefinition, type StepContext } from 'reweave';

const price = ({ with: { cents } }: { with: { cents: number } }) => cents * 2;
const report = ({ nodeId }: StepContext) => nodeId;
const shared: NodeDefinition<never, never> = { run: 'true', timeout: '5s' };
const schema = { type: 'object', required: ['name'] } as const;

export const right = defineWorkflow({
  name: 'order',
  'x-note': 1,
  input: schema,
  triggers: [{ schedule: '0 9 * * 1-5', missed: 'all' }],
  limit: { runs: 2 },
  skills: { refund: { call: ({ input }) => input.order.id, approve: { by: { groups: 'finance' } } } },
  nodes: {
    shared,
    price: { call: price, with: { cents: 5 }, undo: { call: report } },
    ask: { needs: 'price', llm: { prompt: 'Why?', tools: ['refund', 'docs/*'] }, check: { call: './c.mjs#c' } },
    pay: { needs: ['price', 'ask'], skill: 'refund', retry: { tries: 2 } },
    own: { call: async ({ llm, needs }) => (await llm({ prompt: needs.ask })).toUpperCase() },
    each: {
      each: [1, 2],
      nodes: { a: { run: ['sleep', '1'], env: { PORT: 80 } }, b: { needs: 'a', skill: 'refund' } },
    },
  },
});
export const computed = defineWorkflow({ nodes: Object.fromEntries(['a', 'b'].map((id) => [id, { run: 'true' }])) });

export async function use() {
  const { runs } = await createRuntime({ workflows: [right] });
  await runs.start(right);
  await runs.start({ name: 'inline', nodes: { a: { call: ({ attempt }) => attempt.toFixed() } } });
}

// @ts-expect-error A misspelt field of the workflow.
defineWorkflow({ nodes: {}, concurency: 2 });
// @ts-expect-error Of a node.
defineWorkflow({ nodes: { a: { call: () => 1, idempotant: true } } });
// @ts-expect-error Of a node inside another.
defineWorkflow({ nodes: { a: { nodes: { b: { llm: { prompt: 'Hi', maxToken: 5 } } } } } });
// @ts-expect-error Of one of a field's forms.
defineWorkflow({ nodes: { a: { run: 'true', approve: { by: { grups: 'finance' } } } } });
// @ts-expect-error Of a trigger.
defineWorkflow({ nodes: {}, triggers: [{ schedule: '* * * * *', timeZone: 'UTC' }] });
// @ts-expect-error Of a skill.
defineWorkflow({ nodes: {}, skills: { a: { run: 'true', topic: 'x' } } });
// @ts-expect-error Of a function's context.
defineWorkflow({ nodes: { a: { call: ({ imput }) => imput } } });
// @ts-expect-error A value of the wrong type.
defineWorkflow({ nodes: { a: { run: 'true', timeout: 5 } } });
// @ts-expect-error An unknown word.
defineWorkflow({ nodes: {}, repair: 'never' });
// @ts-expect-error A required field is missing.
defineWorkflow({ nodes: { a: { http: { method: 'GET' } } } });
// @ts-expect-error There is no such node.
defineWorkflow({ nodes: { a: { call: ({ input }) => input }, b: { run: 'true', needs: ['a', 'c'] } } });
// @ts-expect-error There is no such skill.
defineWorkflow({ skills: { pay: { run: 'true' } }, nodes: { a: { skill: 'pai' } } });
// @ts-expect-error There are no skills.
defineWorkflow({ nodes: { a: { skill: 'pay' } } });
