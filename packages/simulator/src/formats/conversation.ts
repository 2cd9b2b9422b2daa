// A request's conversation in a form that belongs to no format, and the rules for it that all providers share.
import { createHash } from 'node:crypto';
import type { Call, ReceivedFile, Tool } from '../script.ts';

export interface Said {
  role: 'system' | 'user' | 'assistant' | 'tool';
  text: string;
  calls?: { id: string; name: string; arguments: unknown }[];
  /** The id of the call that a tool's result is for. */
  answers?: string;
  files?: ReceivedFile[];
}

const TOOL_NAME = /^[\w-]{1,64}$/;

/** Answered with a 400, as the real provider would. */
export class Refusal extends Error {}

export function demand(condition: unknown, complaint: string): asserts condition {
  if (!condition) throw new Refusal(complaint);
}

/** What a model puts on its reasoning or its calls, and takes back from no other model. */
export function signatureOf(model: string, content: string): string {
  return createHash('sha256').update(`${model}\n${content}`).digest('base64');
}

export function attachmentOf(type: string, base64: string): ReceivedFile {
  demand(/^(image\/(png|jpeg|webp|gif|hei[cf])|application\/pdf)$/.test(type), `Unsupported media type: ${type}.`);
  return { type, bytes: Buffer.from(base64, 'base64') };
}

export function fromDataUrl(url: string): ReceivedFile {
  const [start = '', type = ''] = /^data:([^;]+);base64,/.exec(url) ?? [];
  return attachmentOf(type, url.slice(start.length));
}

function checkCalls(conversation: Said[]): void {
  const used = new Set<string>();
  const open = new Set<string>();
  const demandAnswered = (): void => demand(open.size === 0, `No result follows the tool calls ${[...open]}.`);
  for (const [index, { role, calls = [], answers = '' }] of conversation.entries()) {
    if (role === 'tool') demand(open.delete(answers), `The tool result ${answers} follows no call with that id.`);
    // The Responses API lists each call of one reply by itself.
    else if (role !== 'assistant' || conversation[index - 1]?.role !== 'assistant') demandAnswered();
    for (const { id, name } of calls) {
      demand(id && !used.has(id), `Tool call ids must be unique, and "${id}" is not.`);
      demand(TOOL_NAME.test(name), `The tool name ${name} does not match ${TOOL_NAME.source}.`);
      used.add(id);
      open.add(id);
    }
  }
  demandAnswered();
}

function checkTools(tools: Tool[]): void {
  demand(new Set(tools.map(({ name }) => name)).size === tools.length, 'Tool names must be unique.');
  for (const { name, input = { type: 'object' } } of tools) {
    demand(TOOL_NAME.test(name), `The tool name ${name} does not match ${TOOL_NAME.source}.`);
    const { type, anyOf, oneOf, allOf } = input;
    demand(
      type === 'object' && !(anyOf || oneOf || allOf),
      `The parameters of ${name} must be one object at the top level.`,
    );
  }
}

type Read = Pick<Call, 'prompt' | 'system' | 'messages' | 'tools' | 'turns' | 'results' | 'files'>;

export function readConversation(conversation: Said[], tools: Tool[] = []): Read {
  checkCalls(conversation);
  checkTools(tools);
  const from = (wanted: Said['role']): string[] =>
    conversation.flatMap(({ role, text }) => (role === wanted ? text : []));
  return {
    prompt: from('user').join('\n'),
    system: from('system').join('\n') || undefined,
    messages: conversation.map(({ role, text, calls = [] }) => ({
      role,
      text,
      calls: calls.map(({ id, name, arguments: given }) => ({ id, name, arguments: given })),
    })),
    tools,
    turns: conversation.filter(({ role }, index) => role === 'tool' && conversation[index - 1]?.role !== 'tool').length,
    results: from('tool'),
    files: conversation.flatMap(({ files = [] }) => files),
  };
}
