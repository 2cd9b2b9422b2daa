import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { BUILT_COMMAND, codeBlocks, scratchProject } from '../support/index.ts';

test('docs/first-workflow.md does what it says', async () => {
  const project = scratchProject();
  const env = { PATH: process.env.PATH, NODE: process.execPath, REWEAVE: BUILT_COMMAND };
  const blocks = codeBlocks('docs/first-workflow.md');
  const exitCodes = [];
  for (const [index, { language, code }] of blocks.entries()) {
    const file = /^(?:#|\/\/) (workflows\/\S+)/.exec(code)?.[1];
    if (file) project.write(file, code);
    if (language !== 'sh') continue;
    const script = code.replaceAll('npx reweave', '"$NODE" "$REWEAVE"');
    const { status, stdout } = spawnSync('sh', ['-ec', script], { cwd: project.directory, env, encoding: 'utf8' });
    exitCodes.push(status);
    // The page shows the lines that are the same every time.
    for (const line of blocks[index + 1].code.split('\n')) expect(stdout).toContain(line.replace('…', ''));
  }
  expect(exitCodes).toEqual([0, 0, 3]);

  const withModel = project.write('workflows/report.yaml', project.read('workflows/report.yaml') + blocks.at(-1).code);
  expect(await project.exec('check', withModel)).toMatchObject({ code: 0, stderr: '' });
});
