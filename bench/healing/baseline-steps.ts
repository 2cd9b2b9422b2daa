// The steps as a careful author writes them by hand.
import { setTimeout as sleep } from 'node:timers/promises';
import { Ajv } from 'ajv';
import type { Order } from './orders.ts';
import { type ModelStep, promptOf, type Step, type ToolStep } from './pipeline.ts';
import type { World } from './world.ts';

/** An error carries `status`, as those of the providers' SDKs do. */
export type StepError = Error & {
  status?: number;
  code?: string;
  /** The service asked for a wait, so it has done nothing. */
  wasTurnedAway?: boolean;
  /** The path that a request could not be built without. */
  lacks?: string;
};

/** What a model step has been told in this run. */
export interface Memory {
  answer?: string;
  complaints: string[];
  rejections: number;
}

const ajv = new Ajv();
const failure = (message: string, details: Partial<StepError>): StepError => Object.assign(new Error(message), details);

export async function post<Body>(url: string, body: object): Promise<Body> {
  const response = await fetch(url, { method: 'POST', body: JSON.stringify(body) });
  const answer = await response.json();
  if (response.ok) return answer as Body;
  const waitMs = 1000 * Number(response.headers.get('retry-after'));
  await sleep(waitMs);
  const { code } = (answer as { error?: { code?: string } }).error ?? {};
  throw failure(JSON.stringify(answer), { status: response.status, code, wasTurnedAway: waitMs > 0 });
}

function fitting<Output>({ schema }: Step, output: Output): Output {
  if (ajv.validate(schema, output)) return output;
  throw failure(`The output does not fit its schema: ${ajv.errorsText()}.`, { code: 'rejected' });
}

interface Completion {
  choices: [{ finish_reason: string; message: { content: string | null; refusal?: string } }];
}

async function complete(url: string, content: string): Promise<string> {
  const { choices } = await post<Completion>(url, { model: 'model', messages: [{ role: 'user', content }] });
  const [{ finish_reason: finish, message }] = choices;
  if (finish === 'length') throw failure('The answer was cut off.', { code: 'context_length_exceeded' });
  if (message.refusal) throw failure(message.refusal, { status: 403 });
  return message.content ?? '';
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(/[[{].*[\]}]/s.exec(text)?.[0] ?? text);
  } catch {
    throw failure('The answer is not JSON.', { code: 'rejected' });
  }
}

/** One try on one provider. A list that is too long is halved, and a rejection is remembered for the next try. */
export async function askModel(step: ModelStep, provider: string, { input }: Order, world: World, memory: Memory) {
  const ask = async (material: string | string[]): Promise<unknown> => {
    const prompt = [
      promptOf(step, input.id, typeof material === 'string' ? material : JSON.stringify(material)),
      ...(memory.complaints.length > 0 ? [`Your last answer was ${memory.answer}`, 'Put this right:'] : []),
      ...new Set(memory.complaints),
      `Answer with JSON, and nothing else, that fits this JSON Schema:\n${JSON.stringify(step.schema)}`,
    ];
    try {
      return jsonIn(await complete(`${world.providerUrl(provider)}/chat/completions`, prompt.join('\n\n')));
    } catch (error) {
      const isTooBig = (error as StepError).code === 'context_length_exceeded';
      if (!isTooBig || typeof material === 'string' || material.length < 2) throw error;
      const middle = Math.ceil(material.length / 2);
      return (await Promise.all([ask(material.slice(0, middle)), ask(material.slice(middle))])).flat();
    }
  };
  try {
    const output = await ask(input[step.reads]);
    memory.answer = JSON.stringify(output);
    fitting(step, output);
    const url = `${world.toolsUrl}/check/${step.id}`;
    const verdict =
      step.isChecked && (await post<{ pass: boolean; message: string }>(url, { order: input.id, output }));
    if (verdict && !verdict.pass) throw failure(verdict.message, { code: 'rejected' });
    return output;
  } catch (error) {
    if ((error as StepError).code === 'rejected') {
      memory.complaints.push((error as StepError).message);
      memory.rejections += 1;
    }
    throw error;
  }
}

/** A write with an undo is undone first, if it has been `sent` before. */
export async function callTool(step: ToolStep, path: string, request: object, world: World, sent: Set<string>) {
  if (step.kind === 'undoable' && sent.has(step.id)) await post(`${world.toolsUrl}/undo/${step.id}`, request);
  sent.add(step.id);
  return fitting(step, await post(`${world.toolsUrl}/${path}/${step.id}`, request));
}
