import { once } from 'node:events';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { JsonObject } from '@reweave/engine';
import { cannotStart, interrupted } from '../actions/failures.ts';
import { type ChildLedger, NO_LEDGER } from '../actions/performer.ts';
import { quote, suggest } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { timerMs } from '../timers.ts';
import { connect, listTools, type McpConnection, type McpTool } from './connection.ts';
import { connectingFailure, McpError, requestFailure, statusOf } from './failures.ts';

/** A server answers so, before it acts, when it no longer knows the session. The protocol asks for 404. */
const LOST_SESSION = [400, 404];

/** One connection to each server of the settings, made when it is first needed. Methods reject with an `McpError`. */
export class McpServers {
  readonly #connections = new Map<string, Promise<McpConnection>>();
  readonly #closing = new AbortController();

  constructor(
    private readonly settings: Settings,
    private readonly children: ChildLedger = NO_LEDGER,
  ) {}

  /** As the server lists them now. */
  tools(server: string, signal: AbortSignal): Promise<McpTool[]> {
    return this.#request(server, signal, connectingFailure, (connection) => listTools(connection, signal));
  }

  async tool(server: string, name: string, signal: AbortSignal): Promise<McpTool> {
    const named = (tools: McpTool[] = []): McpTool | undefined => tools.find((tool) => tool.name === name);
    const known = named((await this.#connection(server, signal)).tools);
    // A program may have just died. Listing finds that out, where a call that writes would be left with an unknown outcome.
    const isProgram = 'run' in Object(this.settings.mcp.get(server));
    if (known && (known.readOnly || known.idempotent || !isProgram)) return known;
    const tools = await this.tools(server, signal);
    const found = named(tools);
    if (found) return found;
    const hint = suggest(
      name,
      tools.map((tool) => tool.name),
    );
    throw new McpError(cannotStart(`The MCP server ${server} has no tool ${quote(name)}.${hint}`));
  }

  /** Only the signal ends the wait. */
  call(server: string, name: string, given: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    // Without an output schema the client throws nothing once the tool has acted. The node's own schema is the gate.
    return this.#request(server, signal, requestFailure, ({ client, tools }) => {
      const input = tools?.find((tool) => tool.name === name)?.input as JsonObject | undefined;
      const toolDefinition = { name, inputSchema: { ...input, type: 'object' as const } };
      const options = { signal, timeout: timerMs(Number.POSITIVE_INFINITY), toolDefinition };
      return client.callTool({ name, arguments: given }, options);
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([...this.#connections.values()].map(async (made) => (await made).client.close()));
  }

  async #request<T>(
    server: string,
    signal: AbortSignal,
    explain: typeof requestFailure,
    send: (connection: McpConnection) => Promise<T>,
    mayReconnect = true,
  ): Promise<T> {
    const connection = await this.#connection(server, signal);
    const hasSession = connection.client.transport?.sessionId !== undefined;
    try {
      return await send(connection);
    } catch (error) {
      if (signal.aborted) throw new McpError(interrupted(signal, explain === requestFailure));
      if (!mayReconnect || !hasSession || !LOST_SESSION.includes(statusOf(error) ?? 0))
        throw new McpError(explain(error, connection, this.settings));
      // It is only forgotten, as closing it would cut off the other calls that are about to be refused in the same way.
      connection.client.onclose?.();
      return this.#request(server, signal, explain, send, false);
    }
  }

  /** Callers share one connection, so a caller's signal ends only its own wait. */
  async #connection(name: string, signal: AbortSignal): Promise<McpConnection> {
    const waiting = new AbortController();
    const aborted = signal.aborted ? Promise.resolve() : once(signal, 'abort', { signal: waiting.signal });
    const connection = await Promise.race([
      this.#connections.get(name) ?? this.#open(name),
      aborted.then(() => undefined),
    ]).finally(() => waiting.abort());
    if (!connection) throw new McpError(interrupted(signal, false));
    return connection;
  }

  #open(name: string): Promise<McpConnection> {
    const server = this.settings.mcp.get(name);
    if (!server) return Promise.reject(new McpError(cannotStart(`The settings name no MCP server ${quote(name)}.`)));
    const made = connect(name, server, this.settings, this.children, this.#closing.signal);
    const forget = (): void => {
      if (this.#connections.get(name) === made) this.#connections.delete(name);
    };
    this.#connections.set(name, made);
    made.then(({ client }) => Object.assign(client, { onclose: forget }), forget);
    return made;
  }
}
