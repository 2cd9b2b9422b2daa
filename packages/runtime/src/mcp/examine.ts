import type { Settings } from '../settings/settings.ts';
import type { McpTool } from './connection.ts';
import { McpError } from './failures.ts';
import { McpServers } from './servers.ts';

export interface ExaminedServer {
  server: string;
  tools: Pick<McpTool, 'name' | 'readOnly' | 'idempotent'>[];
  /** Why it does not work, if it does not. */
  fault?: string;
}

/** Starts or reaches each server of the settings, and lists its tools. It calls none. */
export async function examineServers(settings: Settings): Promise<ExaminedServer[]> {
  const servers = new McpServers(settings);
  const examine = async (server: string): Promise<ExaminedServer> => {
    try {
      const tools = await servers.tools(server, new AbortController().signal);
      return { server, tools: tools.map(({ name, readOnly, idempotent }) => ({ name, readOnly, idempotent })) };
    } catch (error) {
      if (!(error instanceof McpError)) throw error;
      return { server, tools: [], fault: error.message };
    }
  };
  return Promise.all([...settings.mcp.keys()].map(examine)).finally(() => servers.close());
}
