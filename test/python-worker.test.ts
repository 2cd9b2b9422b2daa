import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { served } from '../apps/api/src/testing/served.ts';

const EXAMPLE = 'examples/python-worker';

function startWorker(url, token) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, REWEAVE_URL: url, REWEAVE_TOKEN: token };
  // -S leaves out site-packages, so only the standard library can be imported.
  const worker = spawn('python3', ['-S', `${EXAMPLE}/worker.py`], { env });
  onTestFinished(() => void worker.kill());
  return worker;
}

test('the Python worker completes a step, reports a failure, and outlasts a restart of the server', async () => {
  const api = await served({
    files: { 'workflows/words.yaml': readFileSync(`${EXAMPLE}/workflows/words.yaml`, 'utf8') },
  });
  startWorker(api.server.url, await api.token('WORKER'));
  const failing = await api.reach(
    await api.start('words', { text: '?!' }),
    'PAUSED',
    'nodes { attempts { failure { message } } }',
  );
  expect(failing.nodes[0].attempts[0].failure.message).toBe('ValueError: the text has no words');

  await api.server.close();
  const next = await served({ directory: api.directory, port: Number(new URL(api.server.url).port) });
  const run = await next.reach(await next.start('words', { text: 'Été, été et hiver' }), 'COMPLETED');
  expect(run.output).toEqual({ count: { words: 4, commonest: 'été' } });
});

test('with the wrong token it says why, and ends', async () => {
  const api = await served();
  const worker = startWorker(api.server.url, await api.token('VIEWER'));
  const [message, [code]] = await Promise.all([text(worker.stderr), once(worker, 'exit')]);
  expect([code, message.trim()]).toEqual([1, "claimTasks is for the roles WORKER, ADMIN, and this token's is VIEWER."]);
});
