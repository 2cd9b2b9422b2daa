import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Served, serve } from '../../apps/api/src/testing/served.ts';
import { createToken } from '../../packages/runtime/src/index.ts';
import { scratchProject } from '../support/index.ts';
import { hashOf, IMAGE, PNG } from './support.ts';

const copy = (from) => ({ run: ['cat', `{{ ${from} | path }}`], idempotent: true });
let api: Served;

beforeAll(async () => {
  api = await serve({
    config: { limits: { fileBytes: '600KiB' } },
    files: {
      'workflows/copy.json': { nodes: { copy: copy('input.scan') } },
      'workflows/far.json': {
        nodes: {
          far: { worker: 'far', with: { scan: '{{ input.scan }}' } },
          copy: { needs: 'far', ...copy('needs.far') },
        },
      },
      'workflows/asking.json': { nodes: { ask: { ask: 'The scan?' }, copy: { needs: 'ask', ...copy('needs.ask') } } },
    },
  });
});
afterAll(() => api.close());

const post = (body, { bearer = api.admin, name = '', headers = {} } = {}) =>
  fetch(`${api.server.url}/files?${new URLSearchParams({ name })}`, {
    ...{ method: 'POST', body, duplex: 'half' },
    headers: { authorization: `Bearer ${bearer}`, ...headers },
  });
const upload = async (body, options = {}) => (await post(body, options)).json();
const get = ({ $file }, options = {}) => api.request(`/files/${$file}`, options);
const bytesOf = async (response) => Buffer.from(await response.arrayBuffer());
const limitedTo = async (workflow, role) =>
  (await createToken(api.store, 'default', { name: crypto.randomUUID(), role, by: 'test', workflows: [workflow] }))
    .secret;

test('an upload is its sender’s until a run takes it, and then that of whoever can read the run', async () => {
  const content = Buffer.alloc(550_000, PNG);
  const scan = await upload(content, { name: 'März "1".png' });
  expect(scan).toEqual({ $file: hashOf(content), type: 'image/png', bytes: 550_000, name: 'März "1".png' });
  const [viewer, operator] = [await api.token('VIEWER'), await api.token('OPERATOR')];
  const start = 'mutation($input: JSON) { startRun(input: { workflow: "copy", input: $input }) { id } }';
  await api.reach((await api.ask(start, { input: { scan } }, operator)).id, 'PAUSED');
  expect([(await get(scan)).status, (await get(scan, { bearer: viewer })).status]).toEqual([200, 404]);

  const run = await api.reach(await api.start('copy', { scan: { ...scan, bytes: 1 } }), 'COMPLETED', 'input caption');
  expect([run.input, run.caption]).toEqual([{ scan }, `scan: ${scan.name}`]);
  const response = await get(scan, { bearer: viewer });
  expect(response.headers.get('content-type')).toBe('image/png');
  expect((await bytesOf(response)).equals(content)).toBe(true);

  const statusFor = async (bearer) => (await get(scan, { bearer: await bearer })).status;
  expect(await statusFor(limitedTo('copy', 'VIEWER'))).toBe(200);
  expect(await statusFor(limitedTo('far', 'OPERATOR'))).toBe(404);
  expect(await statusFor(api.token('ADMIN', { tenant: 'other' }))).toBe(404);
  expect(await statusFor(api.token('WORKER'))).toBe(403);
  expect(await statusFor(null)).toBe(401);
});

test.each(['text/html', 'image/svg+xml', 'text/javascript'])('%s is served as bytes to save', async (type) => {
  const file = await upload(`<p>${type}</p>`, { headers: { 'content-type': type } });
  const response = await api.request(`/files/${file.$file}?type=image/png&name=a%0D%0Ab.html`);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': expect.stringMatching(/^attachment; filename="?ab.html"?$/),
    'content-security-policy': expect.stringMatching(/^sandbox;/),
    'x-content-type-options': 'nosniff',
  });
});

test('an upload is refused for its role, its origin, its form or its size', async () => {
  const form = new FormData();
  form.set('file', new Blob([PNG]));
  const large = Buffer.alloc(700_000);
  expect((await post(PNG, { bearer: await api.token('VIEWER') })).status).toBe(403);
  expect((await post(PNG, { headers: { origin: 'https://example.com' } })).status).toBe(403);
  expect((await post(form)).status).toBe(400);
  for (const body of [large, new Blob([large]).stream()]) {
    const response = await post(body);
    expect([response.status, await response.text()]).toEqual([413, expect.stringContaining('limits.fileBytes')]);
  }
});

test('a worker reads and adds to the files of its task’s run, while it holds the task', async () => {
  const id = await api.start('far', { scan: await upload(PNG) });
  const bearer = await limitedTo('far', 'WORKER');
  const claim = 'mutation { claimTasks(queue: "far", waitMs: 20000) { token context } }';
  const [{ token, context }] = await api.ask(claim, {}, bearer);
  const asWorker = { bearer, headers: { 'reweave-task': token } };
  expect(await bytesOf(await get(context.with.scan, asWorker))).toEqual(PNG);
  expect((await get(await upload('of nobody’s run'), asWorker)).status).toBe(404);
  expect((await get(IMAGE, { ...asWorker, bearer: await limitedTo('copy', 'WORKER') })).status).toBe(404);

  const output = await upload('Read.', asWorker);
  const complete = 'mutation($token: String!, $output: JSON) { completeTask(token: $token, output: $output) }';
  await api.ask(complete, { token, output }, bearer);
  expect((await api.reach(id, 'COMPLETED')).output).toEqual({ copy: 'Read.' });
  expect((await get(IMAGE, asWorker)).status).toBe(404);
});

test('a person answers with a file', async () => {
  const { id, escalations } = await api.reach(await api.start('asking'), 'PAUSED');
  await api.resolve({ id: escalations[0].id, action: 'PROVIDE_OUTPUT', output: await upload('By hand.') });
  expect((await api.reach(id, 'COMPLETED')).output).toEqual({ copy: 'By hand.' });
});

test('`download --url` saves the files that a run holds, and nothing that only looks like one', async () => {
  const scan = await upload(PNG, { name: 'scan.png' });
  const id = await api.start('copy', { scan, other: { ...scan, $file: hashOf('never sent'), name: 'other.png' } });
  await api.reach(id, 'COMPLETED');
  const project = scratchProject();
  project.env.REWEAVE_TOKEN = await limitedTo('copy', 'VIEWER');
  const result = await project.exec('download', id, 'input', '--to', 'out', '--url', api.server.url);
  expect(result).toMatchObject({ code: 0, stdout: 'Wrote out/scan.png\n' });
  expect(readFileSync(project.path('out/scan.png'))).toEqual(PNG);
});
