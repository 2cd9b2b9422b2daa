import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/client';
import {
  holdsLongInteger,
  isJsonObject,
  type Json,
  type JsonObject,
  type McpAction,
  stringifyJson,
} from '@reweave/engine';
import { McpError, refusedArguments, toolFailure } from '../mcp/failures.ts';
import { schemaComplaint, schemaFault, wantsText } from '../values/json-schema.ts';
import { excerpt, MOST_RECORDED } from './excerpt.ts';
import { pathsIn, withFileCopies } from './file-copies.ts';
import { keepFile } from './keep-file.ts';
import { readOutput } from './read-output.ts';
import type { Answer, Prepared, Step } from './step.ts';

type Part = CallToolResult['content'][number];

export function prepareMcp(action: McpAction, step: Step): Prepared {
  const { context, services } = step;
  if ('url' in Object(services.settings.mcp.get(action.server)) && pathsIn(context.with).size > 0)
    throw new Error(`The server ${action.server} may be on another machine, so it cannot be given a path.`);
  return {
    describe: () => ({ mcp: `${action.server}/${action.tool}`, with: context.with }),
    start: ({ signal }) =>
      withFileCopies(step, context.with, (given) => callTool(action, given, step, signal)).catch((error: unknown) => {
        if (error instanceof McpError) return { failure: error.failure };
        throw error;
      }),
  };
}

async function callTool(
  { server, tool: name }: McpAction,
  given: JsonObject,
  step: Step,
  signal: AbortSignal,
): Promise<Answer> {
  const { services, assignment, job } = step;
  const tool = await services.mcp.tool(server, name, signal);
  const isOwnAction = step.purpose === 'action' && job.node.method.idempotent === undefined;
  if (isOwnAction && (tool.readOnly || tool.idempotent)) await assignment.markRepeatable?.();
  const complaint = complaintAbout(given, tool.input);
  if (complaint) return { failure: refusedArguments(`${server}/${name} cannot take its arguments: ${complaint}`) };

  const result = await services.mcp.call(server, name, given, signal);
  const text = result.content.flatMap((part) => textIn(part) ?? []).join('\n');
  step.received({ body: excerpt(step.redactor.text(text), MOST_RECORDED) });
  // The protocol means such an error for the model that made the call, which can do better than the same call again.
  if (result.isError) return { failure: { ...toolFailure(text), ...(job.arguments && { retryable: false }) } };
  return result.content.some(binaryIn) ? withFiles(result.content, step) : { output: outputOf(result, text, step) };
}

/** A schema that cannot be read here is left to its server. */
function complaintAbout(given: JsonObject, schema: Json): string | undefined {
  if (holdsLongInteger(given)) return 'a whole number past 2^53 cannot be sent exactly. Pass it as text.';
  return schemaFault(schema) ? undefined : schemaComplaint(schema, given, 'with');
}

function textIn(part: Part): string | undefined {
  if (part.type === 'text') return part.text;
  if (part.type === 'resource_link') return stringifyJson({ name: part.name, uri: part.uri });
  return part.type === 'resource' && 'text' in part.resource ? part.resource.text : undefined;
}

function binaryIn(part: Part): { data: string; mimeType?: string } | undefined {
  if (part.type === 'image' || part.type === 'audio') return part;
  return part.type === 'resource' && 'blob' in part.resource
    ? { ...part.resource, data: part.resource.blob }
    : undefined;
}

async function withFiles(content: Part[], step: Step): Promise<Answer> {
  const parts: Json[] = [];
  for (const part of content) {
    const binary = binaryIn(part);
    const kept = binary && (await keepFile(step, [Buffer.from(binary.data, 'base64')], { type: binary.mimeType }));
    if (kept && 'failure' in kept) return kept;
    parts.push(kept?.output ?? textIn(part) ?? null);
  }
  return { output: parts.length === 1 ? parts[0] : parts };
}

function outputOf({ structuredContent }: CallToolResult, text: string, step: Step): unknown {
  const { schema } = step;
  const read = readOutput(text, schema);
  // Where the text is the same value, it has its long numbers intact. Servers also wrap plain text in a single field.
  const isSame = isDeepStrictEqual(JSON.parse(stringifyJson(read)), structuredContent);
  const fields = isJsonObject(structuredContent) ? Object.values(structuredContent) : [];
  const isInText = isSame || wantsText(schema) || (fields.length === 1 && fields[0] === text);
  return structuredContent === undefined || isInText ? read : structuredContent;
}
