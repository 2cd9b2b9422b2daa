import type { LlmAction } from '@reweave/engine';
import { renderText } from '../templates/render.ts';
import { prepareRequest } from './llm/ask.ts';
import { buildPrompt } from './llm/prompt.ts';
import type { Prepared, Step } from './step.ts';

export function prepareLlm(action: LlmAction, step: Step): Prepared {
  const { models, maxTokens, temperature } = action;
  const system = action.system && renderText(action.system, step.scope);
  return prepareRequest({ models, prompt: buildPrompt(action, step), system, maxTokens, temperature }, step);
}
