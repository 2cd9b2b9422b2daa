// The tasks as a careful author writes them by hand.
import { Ajv } from 'ajv';
import type { Ending } from './judge.ts';
import { examplesOf, KINDS, type Kind, type KindName, type Material, OPTIONS, promptOf } from './kinds.ts';
import { MODELS, type Question, type Reply } from './models.ts';
import { SPENT } from './world.ts';

export interface Baseline {
  /** With no limit, it tries until the budget is spent. */
  tries?: number;
  /** The model is shown its last answer, and what was wrong with it. */
  hasFeedback?: boolean;
  /** The tries of the weaker model, after which the stronger takes over. */
  fallsBackAfter?: number;
  /** A list that overflows the context, or whose answer is cut off, is halved. */
  halves?: boolean;
}

export const BASELINES: Record<string, Baseline> = {
  'One try': { tries: 1 },
  Retries: {},
  Fallback: { fallsBackAfter: 2, halves: true },
  'Feedback and fallback': { hasFeedback: true, fallsBackAfter: 2, halves: true },
};

const ajv = new Ajv();

class Rejected extends Error {}
class Hopeless extends Error {}

export async function runBaseline(baseline: Baseline, url: string, name: KindName, whole: Material): Promise<Ending> {
  const kind: Kind = KINDS[name];
  const { tries = Infinity, fallsBackAfter = Infinity } = baseline;
  /** The last answer to each piece of the material. */
  const answers = new Map<string, string>();
  const opening = [{ role: 'system', content: kind.instruction }, ...examplesOf(kind)];

  const post = (path: string, body: unknown): Promise<Response> =>
    fetch(url + path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });

  async function complete(model: string, messages: Question['messages']): Promise<Reply['body']> {
    const response = await post('/v1/chat/completions', {
      model,
      messages,
      temperature: OPTIONS.temperature,
      max_tokens: OPTIONS.maxTokens,
      response_format: { type: 'json_schema', json_schema: { name: 'answer', schema: kind.schema } },
    });
    const body = (await response.json()) as Reply['body'];
    if (body.error?.message === SPENT) throw new Hopeless(SPENT);
    return body;
  }

  /** Pieces that have proved too big are not sent again. */
  const tooBig = new Set<string>();

  async function ask(model: string, material: Material, complaint?: string): Promise<unknown> {
    const prompt = promptOf(kind, material);
    const canHalve = baseline.halves && Array.isArray(material) && material.length > 1;
    if (!tooBig.has(prompt)) {
      const last = answers.get(prompt);
      const messages = [...opening, { role: 'user', content: prompt }];
      if (complaint && last) {
        messages.push({ role: 'assistant', content: last }, { role: 'user', content: `${complaint} Answer again.` });
      }
      const { choices: [choice] = [], error } = await complete(model, messages);
      if (choice?.finish_reason === 'stop') {
        answers.set(prompt, choice.message.content);
        return parsed(choice.message.content);
      }
      answers.delete(prompt);
      if (!canHalve)
        throw error && !(complaint && last) ? new Hopeless(error.message) : new Rejected('It was cut off.');
      tooBig.add(prompt);
    }
    const middle = Math.ceil(material.length / 2);
    const first = await ask(model, material.slice(0, middle), complaint);
    return [first, await ask(model, material.slice(middle), complaint)].flat();
  }

  function parsed(text: string): unknown {
    try {
      return JSON.parse(text);
    } catch {
      throw new Rejected('The answer is not JSON.');
    }
  }

  async function deliver(answer: unknown): Promise<void> {
    if (!ajv.validate(kind.schema, answer)) throw new Rejected(`${ajv.errorsText()}.`);
    const response = await (kind.gate === 'api'
      ? post('/bookings', answer)
      : post(`/check/${name}`, { answer, material: whole }));
    const { pass = response.ok, message } = (await response.json()) as { pass?: boolean; message: string };
    if (!pass) throw new Rejected(message);
  }

  let complaint = '';
  for (let done = 0; done < tries; done += 1) {
    // The stronger model starts afresh, so that the weaker one's answer does not lead it astray.
    if (done === fallsBackAfter) answers.clear();
    try {
      const model = MODELS[done < fallsBackAfter ? 0 : 1];
      const answer = await ask(model, whole, baseline.hasFeedback ? complaint : undefined);
      await deliver(answer);
      return { answer };
    } catch (error) {
      if (error instanceof Hopeless) return { gaveUp: error.message };
      if (!(error instanceof Rejected)) throw error;
      complaint = error.message;
    }
  }
  return { gaveUp: complaint };
}
