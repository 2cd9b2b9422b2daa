import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createRequire } from 'node:module';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../../apps/cli/src/library.ts';
import { project } from '../../packages/runtime/src/files/testing/project.ts';
import { scratchProject } from '../support/index.ts';
import { createServer } from './mcp-server.mjs';

const FILESYSTEM = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
const SHOP = { run: [process.execPath, `${import.meta.dirname}/mcp-server.mjs`] };
const KEY = 'key-of-the-shop-0123456789';

async function open(mcp, files = {}) {
  const settings = { mcp, retry: { delay: '1ms' } };
  const { directory } = project({ 'reweave.yaml': settings, '.env': `KEY=${KEY}\nOTHER=other-secret`, ...files });
  const runtime = await createRuntime({ directory });
  onTestFinished(() => runtime.close());
  const run = async (node) => {
    const view = await runtime.runs.wait(await runtime.runs.start({ nodes: { a: node } }));
    return { ...view, failure: view.nodes[0].attempts.at(-1)?.failure };
  };
  return { directory, run, calls: () => readFileSync(`${directory}/calls`, 'utf8').trim().split('\n') };
}

/** The shop over Streamable HTTP, with sessions. A tool that dies cuts every connection. */
async function serveShop() {
  const sessions = new Map();
  const keys = new Set();
  const server = createHttpServer(async (request, response) => {
    keys.add(request.headers.authorization);
    const id = request.headers['mcp-session-id'];
    if (id && !sessions.has(id)) return response.writeHead(404).end();
    let transport = sessions.get(id);
    if (!transport) {
      const onsessioninitialized = (made) => sessions.set(made, transport);
      transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
      await createServer(() => new Promise(() => server.closeAllConnections())).connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  return { sessions, keys, entry: { url, headers: { Authorization: 'Bearer {{ secrets.KEY }}' } } };
}

test("the reference server's text and images are outputs, and its refusals are failures", async () => {
  const { run, directory } = await open(
    { notes: { run: [process.execPath, FILESYSTEM, 'notes'] } },
    { 'notes/hours.txt': 'Open on Sundays.', 'notes/id.json': '{"id": 9007199254740993}', 'notes/dot.png': 'dot' },
  );
  const read = (name, tool = 'read_text_file') => run({ mcp: `notes/${tool}`, with: { path: `${directory}/${name}` } });
  expect((await read('notes/hours.txt')).output).toEqual({ a: 'Open on Sundays.' });
  expect(String((await read('notes/id.json')).output.a.id)).toBe('9007199254740993');
  expect((await read('notes/dot.png', 'read_media_file')).output.a).toMatchObject({ type: 'image/png', bytes: 3 });
  expect((await read('.env')).failure.message).toMatch(/Access denied/);
  expect((await read('x', 'read_txt_file')).failure.message).toMatch(/no tool "read_txt_file".*read_text_file/);
  expect((await run({ mcp: 'notes/read_text_file', with: { file: 'x' } })).failure).toMatchObject({
    kind: 'INVALID_REQUEST',
    message: expect.stringContaining('path'),
  });
});

test.each(['stdio', 'HTTP'])('over %s, only a tool that is marked safe is repeated after a loss', async (kind) => {
  for (const [tool, status, calls] of [
    ['look', 'COMPLETED', ['look', 'look']],
    ['pay', 'PAUSED', ['pay']],
  ]) {
    const shop = await open({ shop: kind === 'stdio' ? SHOP : (await serveShop()).entry });
    const run = await shop.run({ mcp: `shop/${tool}`, with: { folder: shop.directory } });
    expect([run.status, shop.calls(), run.nodes[0].attempts[0].failure.kind]).toEqual([
      status,
      calls,
      'OUTCOME_UNKNOWN',
    ]);
  }
});

test('a crash ends a server that was started indirectly, and only a call that reads is made again', async () => {
  const shop = scratchProject();
  shop.settings({ mcp: { shop: { run: ['sh', '-c', '"$@"; exit', 'sh', ...SHOP.run] } } });
  const calling = (tool) => ({ mcp: `shop/${tool}`, with: { folder: shop.directory } });
  const owner = shop.start(
    'run',
    shop.workflow('both', { nodes: { reads: calling('watch'), writes: calling('ship') } }),
  );
  const callers = () => shop.read('calls').match(/\d+/g) ?? [];
  await expect.poll(callers, { timeout: 60_000 }).toHaveLength(2);
  await owner.stop('SIGKILL');
  const stateOf = () => spawnSync('ps', ['-o', 'stat=', '-p', callers()[0]], { encoding: 'utf8' }).stdout.trim();
  await expect.poll(stateOf, { timeout: 60_000 }).toMatch(/^$|^Z/);
  shop.write('go', '');
  expect((await shop.json('recover')).value.runs).toMatchObject([
    { status: 'PAUSED', nodes: [{ output: 'through' }, {}], escalations: [{ nodeId: 'writes' }] },
  ]);
  expect(callers()).toHaveLength(3);
});

test('a program that dies between two calls leaves the second in no doubt', async () => {
  const { run } = await open({ shop: SHOP });
  await run({ mcp: 'shop/leave' });
  expect((await run({ mcp: 'shop/count' })).output).toEqual({ a: { found: 3 } });
});

test('a list of one item has the shape of any other list', async () => {
  const { run } = await open({ shop: SHOP });
  expect((await run({ mcp: 'shop/list' })).output).toEqual({ a: { result: [{ id: 7 }] } });
});

test('a program gets only the secrets that it is given, and they are not stored', async () => {
  const { run } = await open({ shop: { ...SHOP, env: { SHOP_KEY: '{{ secrets.KEY }}' } } });
  const { a: env } = (await run({ mcp: 'shop/env' })).output;
  expect([env.SHOP_KEY, env.KEY, env.OTHER]).toEqual(['[redacted]', undefined, undefined]);
});

test('results, errors, timeouts and a lost session over HTTP', async () => {
  const { entry, sessions, keys } = await serveShop();
  const { run } = await open({ shop: entry });
  expect((await run({ mcp: 'shop/count' })).output).toEqual({ a: { found: 3 } });
  sessions.clear();
  const refused = await run({ mcp: 'shop/refuse' });
  expect(refused.nodes[0].attempts).toMatchObject([{ failure: { kind: 'ACTION_FAILED', message: 'No such order.' } }]);
  expect((await run({ mcp: 'shop/picky', with: { code: 'Sweden' } })).failure.kind).toBe('INVALID_REQUEST');
  const hung = await run({ mcp: 'shop/hang', timeout: '100ms', idempotent: false });
  expect(hung.nodes[0].attempts).toMatchObject([{ failure: { message: expect.stringContaining('timeout') } }]);
  expect([...keys]).toEqual([`Bearer ${KEY}`]);
});

test('a server that cannot start, or is not in the settings, is named with its cause', async () => {
  const { run } = await open({
    absent: { run: ['no-such-program'] },
    broken: { run: ['sh', '-c', 'echo "error: bad flag" >&2; exit 2'] },
  });
  const retry = { tries: 1, for: '0s' };
  expect((await run({ mcp: 'absent/a', retry })).failure.message).toMatch(/MCP server absent.*no-such-program/);
  expect((await run({ mcp: 'broken/a', retry })).failure.message).toMatch(/MCP server broken.*bad flag/);
  await expect(run({ mcp: 'brokn/a' })).rejects.toThrow(/no server "brokn".*broken/);
  await expect(run({ mcp: 'broken/*' })).rejects.toThrow(/Write one tool as server\/tool/);
});
