import type { Failure } from '@reweave/engine';
import { inputOf } from './input.ts';
import type { ModelRequest } from './models.ts';
import { loadedWindow } from './ollama.ts';
import type { ModelCallResult, Target } from './sdk/call-model.ts';
import { fewestTokens, likelyTokens, mostTokens } from './tokens.ts';

/** No context window is smaller, so a lower count is only a poor count. */
const SMALLEST_WINDOW = 256;
const USUAL_STEP = 1024;
const FAR_UNDER = 0.75;
/** Prompts that are cut to one window may differ by a few tokens, such as the one that opens a text. */
const SLACK = 4;

/** People set windows to round numbers. */
function isRound(count: number): boolean {
  return count % 256 === 0 || count % 500 === 0;
}

/**
 * Few whole prompts end at a usual window's very edge, so there a smaller shortfall than otherwise shows a cut. That is
 * too little to go by if the model has been seen to read more.
 */
function fillsWindow(count: number, input: string, mostRead: number): boolean {
  const spare = (USUAL_STEP - (count % USUAL_STEP)) % USUAL_STEP;
  // A run of one character takes few tokens.
  const likely = likelyTokens(input.replace(/(.)\1{2,}/gs, '$1'));
  return spare <= SLACK && count < likely * (spare === 0 && count >= mostRead ? 1 : FAR_UNDER);
}

/** Finds the prompts that a server cut to its context window and answered all the same, which shows only in its count. */
export class Windows {
  readonly #cutAt = new Map<string, number>();
  readonly #mostRead = new Map<string, number>();

  async overflow(target: Target, request: ModelRequest, result: ModelCallResult): Promise<Failure | undefined> {
    const { model, provider } = target;
    const count = result.counts.input ?? 0;
    // The vendors' own servers refuse a prompt that is too long.
    if (!provider.baseUrl || count < SMALLEST_WINDOW) return undefined;
    this.#mostRead.set(model, Math.max(count, this.#mostRead.get(model) ?? 0));
    if (count > (this.#cutAt.get(model) ?? Infinity) + SLACK) this.#cutAt.delete(model);
    if (!(await this.#wasCut(target, request, count, result))) return undefined;
    this.#cutAt.set(model, Math.max(count, this.#cutAt.get(model) ?? 0));
    const setting = result.isFromOllama ? ' (OLLAMA_CONTEXT_LENGTH)' : '';
    return {
      kind: 'CONTEXT_OVERFLOW',
      message: `The server read only ${count} tokens of the prompt. Raise its context length${setting}, or declare a split.`,
    };
  }

  async #wasCut(
    target: Target,
    request: ModelRequest,
    count: number,
    { isFromOllama }: ModelCallResult,
  ): Promise<boolean> {
    const { model, name, provider, env } = target;
    const input = inputOf(request);
    if (count < fewestTokens(input) * (isRound(count) ? 1 : FAR_UNDER)) return true;
    if (fillsWindow(count, input, this.#mostRead.get(model) ?? 0)) return true;
    const isAtKnownCut = Math.abs(count - (this.#cutAt.get(model) ?? Infinity)) <= SLACK;
    if (isAtKnownCut && mostTokens(input) > count * FAR_UNDER) return true;
    // Ollama leaves out whole messages of a conversation, the oldest first, so its count then stops anywhere.
    const mayLackMessages = !!(request.messages?.length || request.transcript?.length) && count < likelyTokens(input);
    if (!isFromOllama || !(isRound(count) || mayLackMessages)) return false;
    const window = (await loadedWindow(provider.baseUrl ?? '', name, env)) ?? Infinity;
    return count === window || (mayLackMessages && likelyTokens(input) > window);
  }
}
