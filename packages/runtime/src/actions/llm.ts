import type { JsonObject, LlmAction } from '@reweave/engine';
import type { ModelRequest } from '../providers/models.ts';
import { renderJson, renderText, type Scope } from '../templates/render.ts';
import { prepareRequest } from './llm/ask.ts';
import { readFiles, readMessages } from './llm/given.ts';
import { buildPrompt } from './llm/prompt.ts';
import type { Prepared, Step } from './step.ts';

/** What goes with an action's prompt. */
function renderExtras(
  { messages, files, options }: LlmAction,
  scope: Scope,
): Pick<ModelRequest, 'messages' | 'files' | 'options'> {
  return {
    messages: messages === undefined ? undefined : readMessages(renderJson(messages, scope)),
    files: files && readFiles(renderJson(files, scope)),
    options: options && (renderJson(options, scope) as Record<string, JsonObject>),
  };
}

/** Renders the action, and throws if that cannot be done. */
export function requestOf(action: LlmAction, step: Step): ModelRequest {
  const { models, maxTokens, temperature } = action;
  const system = action.system && renderText(action.system, step.scope);
  return {
    models,
    prompt: buildPrompt(action, step),
    system,
    maxTokens,
    temperature,
    ...renderExtras(action, step.scope),
  };
}

export function prepareLlm(action: LlmAction, step: Step): Prepared {
  return prepareRequest(requestOf(action, step), step);
}
