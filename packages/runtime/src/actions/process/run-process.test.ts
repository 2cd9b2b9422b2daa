import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { runProcess } from './run-process.ts';

test('a program whose context cannot be read to its end is killed', async () => {
  function* halfOfIt() {
    yield '{"input":';
    throw new Error('EIO');
  }
  const launch = {
    command: ['cat'],
    directory: '/',
    env: process.env,
    stdin: Readable.from(halfOfIt()),
    take: () => true,
  };
  const exit = await runProcess(launch, { track: () => () => {} }, new AbortController().signal);
  expect(exit).toMatchObject({ code: null, signal: 'SIGKILL' });
});
