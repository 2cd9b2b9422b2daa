import type { FlowAction, JsonObject } from '@reweave/engine';
import { renderJson } from '../templates/render.ts';
import { describeAgent } from './agent/turn.ts';
import { withGiven } from './context.ts';
import type { Step } from './step.ts';

/** What a step that the engine carries out by itself comes to, for an approver or for a comparison. */
export function describeFlow(action: FlowAction, step: Step): JsonObject {
  const { scope, context } = step;
  switch (action.type) {
    case 'value':
      return { value: renderJson(action.value, scope) };
    case 'sleep':
      return { sleep: action.forMs ?? renderJson(action.until ?? null, scope) };
    case 'wait':
      return { wait: renderJson({ event: action.event, key: action.key ?? null }, scope) };
    case 'ask':
      return { ask: renderJson(action.question, scope) };
    case 'agent':
      return describeAgent(action, step);
    case 'workflow':
      return { workflow: action.name, input: context.with };
    default:
      return withGiven({ nodes: action.type }, context);
  }
}
