// A real MCP server whose tools misbehave on request. Run as a program it speaks on stdio.
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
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
  // As Python's SDK gives a list: a text for each item, and the whole under `result`.
  server.registerTool('list', {}, async () => ({ ...say('{"id": 7}'), structuredContent: { result: [{ id: 7 }] } }));
  async function wait({ folder }) {
    appendFileSync(`${folder}/calls`, `${process.pid}\n`);
    while (existsSync(folder) && !existsSync(`${folder}/go`)) await sleep(20);
    return say('through');
  }
  server.registerTool('watch', { inputSchema, annotations: { readOnlyHint: true } }, wait);
  server.registerTool('ship', { inputSchema }, wait);
  server.registerTool('leave', {}, async () => {
    // It reads nothing more, and takes a moment to be gone.
    process.stdin.pause();
    setTimeout(die, 200);
    return say('Goodbye.');
  });
  server.registerTool('hang', { annotations: { idempotentHint: true } }, () => new Promise(() => {}));
  return server;
}

if (process.argv[1] === import.meta.filename)
  await createServer(() => process.exit(1)).connect(new StdioServerTransport());
