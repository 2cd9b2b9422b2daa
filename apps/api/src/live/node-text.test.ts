import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { served } from '../testing/served.ts';

const SECRET = 'sk-0123456789abcdef';
const FOLLOW = `subscription($runId: ID!, $nodeId: String!) {
  nodeText(runId: $runId, nodeId: $nodeId) { kind nodeId attempt model text } }`;
const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

/** A provider whose replies the test writes, piece by piece. */
async function slowProvider() {
  const replies = [];
  const server = createServer((request, response) => {
    request.resume();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (choice) => response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    const say = (content) => send({ delta: { content } });
    const finish = (content) => {
      say(content);
      send({ delta: {}, finish_reason: 'stop' });
      response.end();
    };
    const call = (name) => {
      const made = { index: 0, id: 'c', type: 'function', function: { name, arguments: '{}' } };
      send({ delta: { tool_calls: [made] }, finish_reason: 'tool_calls' });
      response.end();
    };
    replies.push({ say, finish, call, cut: () => response.destroy() });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const provider = { baseUrl: `http://127.0.0.1:${server.address().port}`, apiKeyEnv: 'KEY', hedge: false };
  const next = async () => {
    await until(() => expect(replies).not.toEqual([]));
    return replies.shift();
  };
  return { next, options: { config: { providers: { one: provider, two: provider } }, env: { KEY: SECRET } } };
}

async function follow(api, runId, nodeId) {
  const { values, errors } = await api.subscribe(FOLLOW, { runId, nodeId });
  const texts = () => {
    const calls = {};
    for (const { kind, nodeId, attempt, model, text } of values) {
      const call = `${nodeId} ${attempt} ${model}`;
      calls[call] = (calls[call] ?? '') + (kind === 'TEXT' ? text : `<${kind}>`);
    }
    return calls;
  };
  return { values, errors, shows: (wanted) => until(() => expect(texts()).toEqual(wanted)) };
}

const skills = { look: { description: 'Looks.', call: './steps.mjs#load' } };
const flow = (write) => ({ 'workflows/flow.json': { skills, nodes: { write, writer: { value: 1 } } } });
const llm = { models: ['one/m', 'two/m'], prompt: 'Write.' };

test('text comes as it is written, less secrets, and that of a broken or rejected try is withdrawn', async () => {
  const { next, options } = await slowProvider();
  const api = await served({ ...options, files: flow({ llm, schema: { type: 'string', pattern: '^Good' } }) });
  const runId = await api.start('flow');
  const broken = await next();
  broken.say('Early, ');
  const { shows } = await follow(api, runId, 'write');
  await shows({ 'write 1 one/m': 'Early, ' });
  broken.say(`the key is ${SECRET.slice(0, 9)}`);
  await shows({ 'write 1 one/m': 'Early, the key is ' });
  broken.say(`${SECRET.slice(9)}!`);
  await shows({ 'write 1 one/m': 'Early, the key is [redacted]!' });
  broken.cut();
  const first = { 'write 1 one/m': 'Early, the key is [redacted]!<WITHDRAWN>' };

  const rejected = await next();
  rejected.say('Bad.');
  await shows({ ...first, 'write 2 two/m': 'Bad.' });
  rejected.finish('');
  // Its last letters could be the start of the key, so they come only at the end.
  (await next()).finish('Good desk');
  await shows({
    ...first,
    'write 2 two/m': expect.stringMatching(/^Bad\.(<DONE>)?<WITHDRAWN>$/),
    'write 3 one/m': 'Good desk<DONE>',
  });
  await api.reach(runId, 'COMPLETED');
  const { errors } = await follow(api, runId, 'nobody');
  await until(() => expect(errors).toMatchObject([{ extensions: { code: 'NOT_FOUND' } }]));
});

test("a node's items are followed with it, and another process's calls come whole", async () => {
  const { next, options } = await slowProvider();
  const api = await served({ ...options, files: flow({ llm, each: [1, 2], concurrency: 1 }) });
  const runId = await api.start('flow');
  const reply = await next();
  const other = await served({ ...options, directory: api.directory });
  const [near, far, beside] = [
    await follow(api, runId, 'write'),
    await follow(other, runId, 'write'),
    await follow(api, runId, 'writer'),
  ];
  reply.say('One, ');
  await near.shows({ 'write[0] 1 one/m': 'One, ' });
  reply.finish('two.');
  (await next()).finish('Three.');
  for (const { shows } of [near, far])
    await shows({ 'write[0] 1 one/m': 'One, two.<DONE>', 'write[1] 1 one/m': 'Three.<DONE>' });
  expect(far.values.map(({ text }) => text)).toEqual(['One, two.', '', 'Three.', '']);
  expect(beside.values).toEqual([]);
});

test("an agent's text comes turn by turn", async () => {
  const { next, options } = await slowProvider();
  const api = await served({ ...options, files: flow({ llm: { ...llm, tools: ['look'] } }) });
  const runId = await api.start('flow');
  const first = await next();
  const { shows } = await follow(api, runId, 'write');
  first.say('Let me look.');
  await shows({ 'write[1] 1 one/m': 'Let me look.' });
  first.call('look');
  const second = await next();
  second.say('It is 20');
  await shows({ 'write[1] 1 one/m': 'Let me look.<DONE>', 'write[2] 1 one/m': 'It is 20' });
  second.finish('.');
  await api.reach(runId, 'COMPLETED');
});
