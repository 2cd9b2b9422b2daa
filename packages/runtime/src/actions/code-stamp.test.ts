import { expect, test } from 'vitest';
import { project } from '../files/testing/project.ts';
import { codeStamp } from './code-stamp.ts';

test.each([
  { type: 'call', module: './steps.mjs', name: 'pay' },
  { type: 'run', command: ['node', 'steps.mjs', 'data.csv'] },
  { type: 'run', command: 'node "steps.mjs" data.csv | tee log' },
])('the stamp of %j follows its code and what that imports, and no data', (action) => {
  const { directory, write } = project({
    'steps.mjs': "import { rate } from './lib/rate.mjs';",
    'lib/rate.mjs': "import '../steps.mjs'; export const rate = 1;",
  });
  const first = codeStamp(action, directory);
  write('data.csv', 'a,b');
  expect(codeStamp(action, directory)).toBe(first);
  write('lib/rate.mjs', 'export const rate = 100;');
  expect(codeStamp(action, directory)).not.toBe(first);
});
