// What a backtest may cost and run, worked out before anything is.
import {
  type Action,
  definitionIdOf,
  type Forecast,
  modelsOf,
  type NodeSpec,
  type RunState,
  type Usage,
  type Workflow,
} from '@reweave/engine';
import { type WrittenStep, writtenSteps } from '../../workflows/written-steps.ts';
import { stepWrites } from '../writes.ts';

type Tokens = Pick<Usage, 'inputTokens' | 'outputTokens'>;

/** For a node that has made no call on record. */
const TYPICAL_CALL: Tokens = { inputTokens: 1500, outputTokens: 500 };

export interface RunEstimate {
  usd: number;
  /** The models that may be called and have no price. */
  unpriced: string[];
  /** The programs and functions that may be run. */
  programs: string[];
}

/** Its own method, and those of the skills that its repairs or its model may turn to. */
function variantsOf({ spec, file }: WrittenStep): NodeSpec[] {
  const { action } = spec.method;
  const names = [...(spec.alternatives ?? []), ...(action.type === 'agent' ? action.tools : [])];
  const skills = file.skills.filter(({ name, topics }) => names.includes(name) || topics.length > 0);
  return [spec, ...skills.map(({ method }) => ({ ...spec, method }))];
}

function programOf(action: Action | undefined): string[] {
  if (action?.type === 'call') return [action.module === undefined ? action.name : `${action.module}#${action.name}`];
  return action?.type === 'run' ? [[action.command].flat().join(' ')] : [];
}

/** What the instances of each node as written used, with their helpers and, for an agent, its turns. */
function tokensByNode({ nodes }: RunState): Map<string, Tokens> {
  const used = new Map<string, Tokens>();
  for (const { spec, attempts } of nodes.values())
    for (const { usage } of attempts) {
      if (!usage) continue;
      const { inputTokens = 0, outputTokens = 0 } = used.get(definitionIdOf(spec.id)) ?? {};
      used.set(definitionIdOf(spec.id), {
        inputTokens: inputTokens + usage.inputTokens,
        outputTokens: outputTokens + usage.outputTokens,
      });
    }
  return used;
}

/** It takes every node that has changed, or follows one that has, to use as many tokens as it did, on its first model. */
export function estimateRun(recorded: RunState, workflow: Workflow, forecast: Map<string, Forecast>): RunEstimate {
  const used = tokensByNode(recorded);
  const estimate: RunEstimate = { usd: 0, unpriced: [], programs: [] };
  const priceOf = (model?: string) => workflow.policy.models.find(({ id }) => id === model)?.usdPerMillion;
  for (const step of writtenSteps(workflow)) {
    const { id, spec, around } = step;
    if (forecast.get((around.at(-1) ?? spec).id) === 'reuse') continue;
    const running = variantsOf(step).filter((variant) => !stepWrites(variant, around));
    const actions = [...running.map(({ method }) => method.action), spec.check, spec.merge];
    estimate.programs.push(...actions.flatMap(programOf));
    const own = running[0] === spec ? modelsOf(spec.method.action) : [];
    const models = [...own, ...(spec.check ? modelsOf(spec.check) : [])];
    estimate.unpriced.push(...models.filter((model) => !priceOf(model)));
    // A function may call models too, which only its record shows.
    const called = running[0] === spec ? recorded.nodes.get(id)?.attempts.find(({ model }) => model)?.model : undefined;
    const price = priceOf(models[0] ?? called);
    const { inputTokens, outputTokens } = used.get(id) ?? TYPICAL_CALL;
    if (price) estimate.usd += (inputTokens * price.input + outputTokens * price.output) / 1e6;
  }
  return estimate;
}
