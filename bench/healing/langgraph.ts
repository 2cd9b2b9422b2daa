// The baselines, in LangGraph's functional API.
import { isDeepStrictEqual } from 'node:util';
import { type Runnable, RunnableLambda } from '@langchain/core/runnables';
import { entrypoint, type RetryPolicy, task } from '@langchain/langgraph';
import { askModel, callTool, type Memory, type StepError } from './baseline-steps.ts';
import type { Order } from './orders.ts';
import { type Ending, type ModelStep, PROVIDERS, requestOf, SECOND_MS, type Step, type ToolStep } from './pipeline.ts';
import type { World } from './world.ts';

/** With the back-off, they last two minutes. It is also how many rejected answers a step may pay for. */
const TRIES = 9;
/** How often a tool's complaint may go back to the models. */
const LOOPS = 4;

export interface Baseline {
  /** Other providers and a second tool take over. */
  hasFallbacks: boolean;
  /** A refusal, or a missing field, goes back to the model behind it. */
  hasLoops: boolean;
}

export function chainOf<Input, Result>(routes: ((input: Input) => Promise<Result>)[]): Runnable<Input, Result> {
  const [first, ...rest] = routes.map((route) => RunnableLambda.from(route));
  if (!first) throw new Error('A chain needs a route.');
  return rest.length > 0 ? first.withFallbacks(rest) : first;
}

const isRefusal = ({ status = 500 }: StepError): boolean => status < 500 && status !== 429;

function withRetries(
  name: string,
  routes: (() => Promise<unknown>)[],
  retryOn: RetryPolicy['retryOn'],
): Promise<unknown> {
  const backOff = { initialInterval: SECOND_MS, maxInterval: 30 * SECOND_MS, jitter: false };
  const retry = { maxAttempts: TRIES, ...backOff, logWarning: false, retryOn };
  return task({ name, retry }, () => chainOf(routes).invoke(name))();
}

/** The model steps behind the field that a complaint names, or else behind the whole request. */
function suspectsOf(step: Step, error: StepError, steps: Step[]): string[] {
  const fields = step.kind === 'model' ? [] : Object.entries(step.request);
  const named = fields.filter(([name]) => error.message.includes(name));
  const paths = error.lacks ? [error.lacks] : (named.length > 0 ? named : fields).map(([, path]) => path);
  return steps.flatMap(({ id, kind }) =>
    kind === 'model' && paths.some((path) => path.split('.')[1] === id) ? id : [],
  );
}

export async function runLangGraph(order: Order, world: World, { hasFallbacks, hasLoops }: Baseline): Promise<Ending> {
  const { steps } = world.fault;
  const outputs: Record<string, unknown> = {};
  const memories = new Map(steps.map(({ id }): [string, Memory] => [id, { complaints: [], rejections: 0 }]));
  const memoryOf = (id: string): Memory => memories.get(id) as Memory;
  const requests = new Map<string, object>();
  const sent = new Set<string>();
  const returns: string[] = [];

  function ask(step: ModelStep): Promise<unknown> {
    const memory = memoryOf(step.id);
    // A model that has been sent back twice hands over to the next.
    const start = Math.max(returns.filter((id) => id === step.id).length - 1, 0) % PROVIDERS.length;
    const providers = [...PROVIDERS.slice(start), ...PROVIDERS.slice(0, start)].slice(0, hasFallbacks ? undefined : 1);
    const routes = providers.map((provider) => () => askModel(step, provider, order, world, memory));
    const canHelp = (error: StepError): boolean => !isRefusal(error) && error.code !== 'insufficient_quota';
    return withRetries(step.id, routes, (error) => canHelp(error) && memory.rejections < TRIES);
  }

  /** State is shared, so a step sees all that has finished, with or without an edge. */
  async function call(step: ToolStep): Promise<void> {
    const request = requestOf(step.request, { input: order.input, needs: { ...outputs }, draft: false });
    if (isDeepStrictEqual(request, requests.get(step.id))) return;
    const isFinal = step.kind === 'write' || step.kind === 'pivot';
    if (isFinal && requests.has(step.id)) throw new Error(`${step.id} has acted on an answer that has changed.`);
    const paths = hasFallbacks && step.hasAlternative ? ['tool', 'second-tool'] : ['tool'];
    const routes = paths.map((path) => () => callTool(step, path, request, world, sent));
    const retryOn = (error: StepError): boolean => (isFinal ? error.wasTurnedAway === true : !isRefusal(error));
    outputs[step.id] = await withRetries(step.id, routes, retryOn);
    requests.set(step.id, request);
  }

  let current = steps[0] as Step;
  const pass = entrypoint('orders', async () => {
    for (current of steps) {
      if (current.kind === 'model') outputs[current.id] ??= await ask(current);
      else await call(current);
    }
  });

  for (let loopsLeft = hasLoops ? LOOPS : 0; ; loopsLeft -= 1) {
    const error = await pass.invoke({}).then(
      () => undefined,
      (thrown: StepError) => thrown,
    );
    if (!error) return { status: 'finished', outputs };
    const suspects = loopsLeft > 0 && (error.lacks || isRefusal(error)) ? suspectsOf(current, error, steps) : [];
    if (suspects.length === 0) return { status: 'asked', outputs, reason: error.message };
    for (const id of suspects) {
      delete outputs[id];
      memoryOf(id).complaints.push(error.message);
      returns.push(id);
    }
  }
}
