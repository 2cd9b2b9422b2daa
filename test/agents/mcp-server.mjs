// A real MCP server whose tools misbehave on request. Run as a program it speaks on stdio.
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const say = (text) => ({ content: [{ type: 'text', text }] });

export function createServer(die) {
  const server = new McpServer({ name: 'shop', version: '1' });
  const dieOnce =
    (name) =>
    async ({ folder }) => {
      appendFileSync(`${folder}/calls`, `${name}\n`);
      if (existsSync(`${folder}/died`)) return say('through');
      writeFileSync(`${folder}/died`, '');
      return die();
    };
  const inputSchema = { folder: z.string() };
  server.registerTool('look', { inputSchema, annotations: { readOnlyHint: true } }, dieOnce('look'));
  server.registerTool('pay', { inputSchema }, dieOnce('pay'));
  server.registerTool('env', {}, async () => say(JSON.stringify(process.env)));
  server.registerTool('refuse', {}, async () => ({ ...say('No such order.'), isError: true }));
  server.registerTool('picky', { inputSchema: { code: z.string().refine((code) => code.length === 2) } }, async () =>
    say('ok'),
  );
  server.registerTool('count', { outputSchema: { found: z.number() } }, async () => ({
    ...say('Found three.'),
    structuredContent: { found: 3 },
  }));
  server.registerTool('hang', { annotations: { idempotentHint: true } }, () => new Promise(() => {}));
  return server;
}

if (process.argv[1] === import.meta.filename)
  await createServer(() => process.exit(1)).connect(new StdioServerTransport());
