import { type Runnable, RunnableLambda } from '@langchain/core/runnables';
import { entrypoint, type RetryPolicy, task } from '@langchain/langgraph';
import { type Output, routesOf } from './baseline-steps.ts';
import { compute } from './steps.mjs';
import { type Ending, PROVIDERS, RETRY_DELAY_MS, RETRY_MAX_DELAY_MS, type Step, TRIES, type Trial } from './trial.ts';
import type { Inputs } from './truth.ts';
import type { World } from './world.ts';

/** A careful author sends an irreversible write again only if it was refused. */
const wasRefused = (error: { status?: number }): boolean => error.status === 503;

/** A model step without fallbacks gets the calls that the other providers would have had. */
function retryPolicyOf({ role }: Step, hasFallbacks: boolean): RetryPolicy {
  return {
    maxAttempts: role === 'model' && !hasFallbacks ? TRIES * PROVIDERS.length : TRIES,
    initialInterval: RETRY_DELAY_MS,
    maxInterval: RETRY_MAX_DELAY_MS,
    jitter: false,
    logWarning: false,
    ...(role === 'irreversible' && { retryOn: wasRefused }),
  };
}

export function chainOf<Input, Result>(routes: ((input: Input) => Promise<Result>)[]): Runnable<Input, Result> {
  const [first, ...rest] = routes.map((route) => RunnableLambda.from(route));
  if (!first) throw new Error('A chain needs a route.');
  return rest.length > 0 ? first.withFallbacks(rest) : first;
}

/** The graph in LangGraph's functional API, where a task starts as soon as its own inputs are ready. */
export async function runLangGraph(
  { steps }: Trial,
  world: World,
  { fallback }: { fallback: boolean },
): Promise<Ending> {
  const outputs = new Map<string, Output>();
  const started = new Map<string, Promise<void>>();
  // State is shared in LangGraph, so a step sees an input that has no edge, provided that it is there in time.
  const inputsOf = ({ parents }: Step): Inputs => Object.fromEntries(parents.map((id) => [id, outputs.get(id)]));

  const perform = async (step: Step): Promise<Output> => {
    // Plain functions cannot fail, so a retry policy would add nothing to them.
    if (step.role === 'compute') return compute({ nodeId: step.id, needs: inputsOf(step) });
    const routes = routesOf(step, world).slice(0, fallback ? undefined : 1);
    const chain = chainOf(routes);
    return task({ name: step.id, retry: retryPolicyOf(step, routes.length > 1) }, () => chain.invoke(inputsOf(step)))();
  };
  const run = async (step: Step): Promise<void> => {
    await Promise.all(step.needs.map(start));
    outputs.set(step.id, await perform(step));
  };
  const start = (id: string): Promise<void> => {
    const running = started.get(id) ?? run(steps.get(id) as Step);
    started.set(id, running);
    return running;
  };
  try {
    await entrypoint('trial', async () => void (await Promise.all([...steps.keys()].map(start)))).invoke({});
    return { status: 'finished', outputs };
  } catch (error) {
    return { status: 'asked', outputs, reason: (error as Error).message };
  }
}
