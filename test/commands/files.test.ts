import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scratchProject } from '../support/index.ts';
import { expectRefusal } from './steps.ts';

describe('init', () => {
  test('writes a project that checks clean and runs at once', async () => {
    const project = scratchProject({ 'new project/.gitignore': 'node_modules\r\n.env' });
    expect((await project.exec('init', 'new project')).code).toBe(0);
    expect(project.read('new project/.gitignore')).toBe('node_modules\r\n.env\n.reweave/\n');

    const there = ['new project/workflows/hello.yaml', '--config', 'new project/reweave.yaml'];
    expect((await project.json('check', ...there)).value.files).toMatchObject([{ valid: true, notes: [] }]);
    const { value } = await project.json('run', ...there, '--input', '{"name": "Reweave"}');
    expect(value.output).toBe(`Hello, Reweave, from Node ${process.version}.`);
    expect(value.mutations).toMatchObject([{ type: 'LOOP_BACK' }]);
  });

  test('overwrites nothing', async () => {
    const project = scratchProject({ 'reweave.yaml': 'lease: 5s' });
    expectRefusal(await project.exec('init'), /reweave\.yaml is already there/);
    expect(project.read('reweave.yaml')).toBe('lease: 5s');
    expect(existsSync(project.path('workflows'))).toBe(false);
  });

  test('leaves nothing half-written', async () => {
    const project = scratchProject({ 'new/workflows': 'a file' });
    expectRefusal(await project.exec('init', 'new'), /workflows/);
    expect(existsSync(project.path('new/reweave.yaml'))).toBe(false);
  });
});

describe('check', () => {
  const files = {
    'sound.yaml': 'nodes:\n  list: { run: [ls], idempotent: true }',
    'brittle.yaml': 'nodes:\n  pay: { run: [ls] }',
    'broken.yaml': 'nodes:\n  list: { run: [ls] }\n  use: { run: [ls], needs: [lsit] }',
  };

  test('notes a node that cannot heal, and passes all the same', async () => {
    const { code, stdout } = await scratchProject(files).exec('check', 'sound.yaml', 'brittle.yaml');
    expect(stdout).toMatch(/^sound\.yaml is valid\.\nbrittle\.yaml is valid\.\n {2}note: .*pay.*idempotent/);
    expect(code).toBe(0);
  });

  test('reports on every file, and writes no data', async () => {
    const project = scratchProject(files);
    const { code, value, stderr } = await project.json('check', 'broken.yaml', 'absent.yaml', 'sound.yaml');
    expect(value.files.map((file) => file.valid)).toEqual([false, false, true]);
    expect(stderr).toMatch(/broken\.yaml:3.*lsit.*list[\s\S]*absent\.yaml/);
    expect(code).toBe(2);
    expect(existsSync(project.path('.reweave'))).toBe(false);
  });
});
