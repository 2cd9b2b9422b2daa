// A request as the SDK's messages. Its turns may come from any model, so each is put as this one takes it.
import type {
  LanguageModelV3FilePart,
  LanguageModelV3Message,
  LanguageModelV3ToolCallPart,
  LanguageModelV3ToolResultOutput,
} from '@ai-sdk/provider';
import { isJsonObject, type ModelTurn, type ToolCall, type ToolResult } from '@reweave/engine';
import { plainCopy } from '../../values/json-values.ts';
import type { Attachment } from '../attachments.ts';
import { PDF } from '../catalogue/file-limits.ts';
import { familyOf } from '../catalogue/names.ts';
import { resultText } from '../input.ts';
import type { Target } from './call-model.ts';
import { usesResponses } from './clients.ts';
import type { Wording } from './generate.ts';
import { spelled } from './tools.ts';
import { type NativePart, ownPartsOf } from './turn.ts';

type Content<Role> = Extract<LanguageModelV3Message, { role: Role }>['content'];

/** Anthropic limits the characters, and OpenAI the length. */
const USUAL_ID = /^[\w-]{1,40}$/;
const MISTRAL_ID = /^[a-zA-Z0-9]{9}$/;
/** What Gemini takes for the signature of a call that it did not make. Its own SDK adds it, and a compatible one does not. */
const UNSIGNED = 'skip_thought_signature_validator';
const NO_RESULT: ToolResult = { error: 'The call was not made.' };

function says(role: 'user' | 'assistant', text: string): LanguageModelV3Message {
  return { role, content: [{ type: 'text', text }] };
}

function filePart({ type, name, base64 }: Attachment): LanguageModelV3FilePart {
  // OpenAI goes by a document's ending.
  const filename = type === PDF ? (name ?? 'document').replace(/(\.pdf)?$/i, '.pdf') : undefined;
  return { type: 'file', mediaType: type, filename, data: base64 };
}

class Conversation {
  readonly messages: LanguageModelV3Message[] = [];
  readonly #ids = new Set<string>();
  /** Of a model on a compatible server, where the provider's type does not tell the rules. */
  readonly #family: string | undefined;

  constructor(
    private readonly target: Target,
    private readonly wording: Wording,
  ) {
    this.#family = target.provider.type === 'openai-compatible' ? familyOf(target.name) : undefined;
  }

  /** Several in a row become one message, as many chat templates want the roles to alternate. */
  addUser(...content: Content<'user'>): void {
    const last = this.messages.at(-1);
    if (last?.role === 'tool' && this.#family === 'mistral')
      this.messages.push(says('assistant', 'I have the results.'));
    if (last?.role !== 'user') this.messages.push({ role: 'user', content: [] });
    const parts = this.messages.at(-1)?.content as Content<'user'>;
    for (const part of content) {
      const before = parts.at(-1);
      if (part.type === 'text' && before?.type === 'text') before.text += `\n\n${part.text}`;
      else parts.push(part);
    }
  }

  addTurn(turn: ModelTurn, results: ToolResult[]): void {
    const calls = turn.calls.map((call) => this.#callPart(call, turn));
    const content = this.#contentOf(turn, calls);
    if (content.some(({ type }) => type !== 'reasoning')) this.messages.push({ role: 'assistant', content });
    if (calls.length === 0) return;

    const { inResults } = this.wording.attached;
    const holdsFiles = this.target.provider.type === 'anthropic' || usesResponses(this.target);
    const answered = calls.map(({ toolCallId, toolName }, index) => {
      const result = results[index] ?? NO_RESULT;
      return { toolCallId, toolName, result, files: inResults.get(result) ?? [] };
    });
    this.messages.push({
      role: 'tool',
      content: answered.map(({ result, files, ...call }) => ({
        type: 'tool-result',
        ...call,
        output: outputOf(result, holdsFiles ? files : []),
      })),
    });
    for (const { toolCallId, toolName, files } of holdsFiles ? [] : answered) {
      const text = `What follows is part of the result of the call ${toolCallId} of ${toolName}, and not from the user.`;
      if (files.length > 0) this.addUser({ type: 'text', text }, ...files.map(filePart));
    }
  }

  #contentOf(turn: ModelTurn, calls: LanguageModelV3ToolCallPart[]): Content<'assistant'> {
    const own = this.wording.sendsReasoning ? ownPartsOf(turn, this.target.model) : undefined;
    const parts: NativePart[] = own ?? [{ type: 'text' }, ...calls.map(() => ({ type: 'call' as const }))];
    const waiting = [...calls];
    const content = parts.flatMap(({ type, text = turn.text, metadata: providerOptions }): Content<'assistant'> => {
      if (type === 'call') return waiting.splice(0, 1).map((call) => this.#signed({ ...call, providerOptions }, !!own));
      return type === 'text' && text.trim() === '' ? [] : [{ type, text, providerOptions }];
    });
    const lacksReasoning = calls.length > 0 && !content.some(({ type }) => type === 'reasoning');
    return [...(lacksReasoning ? this.#blankReasoning() : []), ...content, ...waiting];
  }

  /** While they think, DeepSeek and Kimi refuse calls that come with no reasoning. The compatible SDK drops an empty one. */
  #blankReasoning(): Content<'assistant'> {
    if (this.target.provider.type === 'deepseek') return [{ type: 'reasoning', text: '' }];
    const wantsSome = this.wording.sendsReasoning && (this.#family === 'deepseek' || this.#family === 'kimi');
    return wantsSome ? [{ type: 'reasoning', text: ' ' }] : [];
  }

  /** The compatible SDK reads Gemini's signature from another place than it writes it to. */
  #signed(call: LanguageModelV3ToolCallPart, isOwn: boolean): LanguageModelV3ToolCallPart {
    const wantsOne = !isOwn && this.#family !== undefined && /gemini-([3-9]|.*latest)/.test(this.target.name);
    const thoughtSignature = call.providerOptions?.compatible?.thoughtSignature ?? (wantsOne ? UNSIGNED : undefined);
    return thoughtSignature ? { ...call, providerOptions: { google: { thoughtSignature } } } : call;
  }

  #callPart({ id, name, arguments: given }: ToolCall, { model }: ModelTurn): LanguageModelV3ToolCallPart {
    const fits =
      model === this.target.model ? id !== '' : (this.#family === 'mistral' ? MISTRAL_ID : USUAL_ID).test(id);
    let toolCallId = fits ? id : '';
    for (let count = this.#ids.size; toolCallId === '' || this.#ids.has(toolCallId); count += 1)
      toolCallId = `call${count.toString(36).padStart(5, '0')}`;
    this.#ids.add(toolCallId);
    // Providers take only an object. The call's result says what was wrong with anything else.
    return {
      type: 'tool-call',
      toolCallId,
      toolName: spelled(name),
      input: isJsonObject(given) ? plainCopy(given) : {},
    };
  }
}

function outputOf(result: ToolResult, files: Attachment[]): LanguageModelV3ToolResultOutput {
  const text = resultText(result);
  if (files.length === 0) return { type: 'error' in result ? 'error-text' : 'text', value: text };
  const parts = files.map(filePart).map(({ mediaType, filename, data }) => ({
    ...(mediaType === PDF ? { type: 'file-data' as const, filename } : { type: 'image-data' as const }),
    mediaType,
    data: data as string,
  }));
  return { type: 'content', value: [{ type: 'text', text }, ...parts] };
}

export function messagesOf(target: Target, wording: Wording): LanguageModelV3Message[] {
  const { system, messages = [], prompt, attached, transcript = [] } = wording;
  const conversation = new Conversation(target, wording);
  const said = messages.filter(({ content }) => content.trim() !== '');
  // Some providers take instructions only at the start.
  const instructions = [system, ...said.map(({ role, content }) => role === 'system' && content)].filter(Boolean);
  if (instructions.length > 0) conversation.messages.push({ role: 'system', content: instructions.join('\n\n') });
  for (const { role, content: text } of said) {
    if (role === 'user') conversation.addUser({ type: 'text', text });
    if (role === 'assistant') conversation.messages.push(says(role, text));
  }
  const hasOtherContent = attached.withPrompt.length > 0 || conversation.messages.at(-1)?.role === 'user';
  const asked = prompt.trim() === '' && hasOtherContent ? [] : [{ type: 'text' as const, text: prompt }];
  conversation.addUser(...attached.withPrompt.map(filePart), ...asked);
  for (const entry of transcript) {
    if ('turn' in entry) conversation.addTurn(entry.turn, entry.results);
    else conversation.addUser({ type: 'text', text: entry.remark });
  }
  return conversation.messages;
}
