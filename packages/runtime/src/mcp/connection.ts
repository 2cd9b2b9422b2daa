import type { Client, Transport } from '@modelcontextprotocol/client';
import type { Json } from '@reweave/engine';
import type { ChildLedger } from '../actions/performer.ts';
import type { Streams } from '../actions/process/run-process.ts';
import { StreamEnds } from '../actions/process/stream-ends.ts';
import { httpFetch } from '../http-fetch.ts';
import { fillSecrets } from '../settings/secrets.ts';
import type { McpServerSettings, Settings } from '../settings/settings.ts';
import { connectingFailure, McpError } from './failures.ts';

export interface McpTool {
  name: string;
  description?: string;
  /** A JSON Schema. */
  input: Json;
  readOnly: boolean;
  idempotent: boolean;
}

export interface McpConnection {
  name: string;
  client: Client;
  /** What a server that runs as a program has written there. */
  stderr: StreamEnds;
  /** As last listed, until the server says that they have changed. */
  tools?: McpTool[];
}

function filled(texts: Record<string, string> = {}, env: Settings['env']): Record<string, string> {
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fillSecrets(text, env)]));
}

/** A result may hold a file twice, as content and as structured content, and in base64. */
function longestMessage({ limits }: Settings): number {
  return 3 * Math.max(limits.valueBytes, limits.fileBytes);
}

function bounded(response: Response, mostBytes: number): Response {
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > mostBytes) throw new Error(`Its answer is over ${mostBytes} bytes`);
      controller.enqueue(chunk);
    },
  });
  return response.body ? new Response(response.body.pipeThrough(counter), response) : response;
}

async function transportOf(
  server: McpServerSettings,
  settings: Settings,
  children: ChildLedger,
  connection: McpConnection,
): Promise<Transport> {
  const { env, directory } = settings;
  if ('url' in server) {
    const { StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
    return new StreamableHTTPClientTransport(new URL(fillSecrets(server.url, env)), {
      requestInit: { headers: filled(server.headers, env) },
      async fetch(url, init = {}) {
        const response = await httpFetch(url, init, env);
        return init.method === 'POST' ? bounded(response, longestMessage(settings)) : response;
      },
    });
  }
  const { ProgramTransport } = await import('./program-transport.ts');
  const program = {
    command: server.run.map((part) => fillSecrets(part, env)),
    directory,
    env: filled(server.env, env),
    wrote(streams: Streams) {
      connection.stderr = streams.stderr;
    },
  };
  return new ProgramTransport(program, children, longestMessage(settings));
}

/** Starts or reaches a server. It rejects with an `McpError`. */
export async function connect(
  name: string,
  server: McpServerSettings,
  settings: Settings,
  children: ChildLedger,
  signal: AbortSignal,
): Promise<McpConnection> {
  const { Client } = await import('@modelcontextprotocol/client');
  // Asking a program for its protocol's version would start it twice.
  const versionNegotiation = { mode: 'url' in server ? 'auto' : 'legacy' } as const;
  const client = new Client({ name: 'reweave', version: '1' }, { versionNegotiation });
  const connection: McpConnection = { name, client, stderr: new StreamEnds() };
  client.setNotificationHandler('notifications/tools/list_changed', () => {
    connection.tools = undefined;
  });
  try {
    await client.connect(await transportOf(server, settings, children, connection), { signal });
    return connection;
  } catch (error) {
    throw new McpError(connectingFailure(error, connection, settings));
  }
}

export async function listTools(connection: McpConnection, signal: AbortSignal): Promise<McpTool[]> {
  const { tools } = await connection.client.listTools(undefined, { signal, cacheMode: 'refresh' });
  connection.tools = tools.map(({ name, description, inputSchema, annotations = {} }) => ({
    name,
    ...(description && { description }),
    input: inputSchema as Json,
    readOnly: annotations.readOnlyHint === true,
    idempotent: annotations.idempotentHint === true,
  }));
  return connection.tools;
}
