import { Ajv } from 'ajv';
import { ITEMS } from './steps.mjs';
import { BUDGET_USD, PROVIDERS, promptOf, SCHEMA, type Step } from './trial.ts';
import type { Inputs } from './truth.ts';
import type { World } from './world.ts';

export type Output = { value: number };
/** One way to do a step. It throws unless its output passes the step's schema and check. */
export type Route = (needs: Inputs) => Promise<Output>;

const ajv = new Ajv();
const fitsSchema = ajv.compile<Output>(SCHEMA);

/** An error carries `status`, as those of the providers' SDKs do, and LangGraph's default `retryOn` reads it. */
async function post<Body>(url: string, body: object): Promise<Body> {
  const response = await fetch(url, { method: 'POST', body: JSON.stringify(body) });
  const answer = (await response.json()) as Body & { error?: object };
  if (response.ok) return answer;
  throw Object.assign(new Error(JSON.stringify(answer)), { status: response.status, error: answer.error });
}

/** The step's routes, best first. */
export function routesOf({ id, role, isChecked, hasAlternative }: Step, world: World): Route[] {
  const { toolsUrl } = world;
  let feedback = '';
  let mayHaveWritten = false;

  const gate = async (output: unknown, needs: Inputs): Promise<Output> => {
    if (!fitsSchema(output))
      throw new Error(`The output does not fit its schema: ${ajv.errorsText(fitsSchema.errors)}.`);
    const verdict =
      isChecked && (await post<{ pass: boolean; message: string }>(`${toolsUrl}/check`, { id, needs, output }));
    if (verdict && !verdict.pass) throw new Error(verdict.message);
    return output;
  };
  const model =
    (provider: string): Route =>
    async (needs) => {
      if (world.spent.usd >= BUDGET_USD) throw new Error('The budget is spent.');
      const task = promptOf(id, JSON.stringify(needs), JSON.stringify(ITEMS));
      const content = `${task}\n\n${feedback}Answer with JSON, and nothing else, that fits this JSON Schema:\n${JSON.stringify(SCHEMA)}`;
      const request = { model: 'model', messages: [{ role: 'user', content }] };
      const reply = await post<{ choices: [{ message: { content: string } }] }>(
        `${world.providerUrl(provider)}/chat/completions`,
        request,
      );
      try {
        return await gate(JSON.parse(reply.choices[0].message.content), needs);
      } catch (error) {
        feedback = `An earlier answer was rejected for this reason. Put it right.\n<feedback>\n${(error as Error).message}\n</feedback>\n\n`;
        throw error;
      }
    };
  const tool =
    (path: string): Route =>
    async (needs) => {
      if (mayHaveWritten) await post(`${toolsUrl}/undo`, { id });
      mayHaveWritten = role === 'write';
      return gate(await post(toolsUrl + path, { id, needs }), needs);
    };
  if (role === 'model') return PROVIDERS.map(model);
  return (hasAlternative ? ['/tool', '/second-tool'] : ['/tool']).map(tool);
}
