import { existsSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { scratchProject } from '../support/index.ts';
import { expectRefusal, FLOW, projectWith, step } from './steps.ts';

const WORK = `export const work = () => 'paid';`;

describe('verify', () => {
  test('names the first bad event of the damaged run alone, and exits with 1', async () => {
    const project = projectWith(WORK);
    const [damaged, sound] = [(await project.json('run', FLOW)).value.id, (await project.json('run', FLOW)).value.id];
    expect(await project.json('verify')).toMatchObject({ code: 0, value: { intact: true, runs: 2, damaged: [] } });

    const database = new DatabaseSync(project.path('.reweave/default/reweave.db'));
    const triggers = database.prepare("SELECT name FROM sqlite_master WHERE type = 'trigger'").all();
    for (const { name } of triggers) database.exec(`DROP TRIGGER "${name}"`);
    database.prepare('UPDATE Event SET at = 0 WHERE runId = ? AND seq = 2').run(damaged);
    database.close();

    const { code, stdout } = await project.exec('verify');
    expect(stdout).toMatch(new RegExp(`^Run ${damaged}, event 2: .*\nDamaged: 1 of 2 runs.`));
    expect(code).toBe(1);
    expect((await project.exec('verify', sound)).code).toBe(0);
  });

  test('with --sign, adopts the runs from before the key was set', async () => {
    const project = projectWith(WORK);
    await project.exec('run', FLOW);
    project.settings({ signingKeyEnv: 'SIGNING_KEY' });
    project.env.SIGNING_KEY = 'a key for this test only';
    expect((await project.exec('verify')).code).toBe(1);
    expect(await project.json('verify', '--sign')).toMatchObject({ code: 0, value: { signed: 1, intact: true } });
  });
});

describe('backup and restore', () => {
  test('a backup made beside a server restores a paused run that can go on', async () => {
    const nodes = { work: step('work', { approve: true }) };
    const original = projectWith(WORK, nodes);
    const served = await original.serve();
    const { id, escalations } = await served.reach(await served.startRun('flow'), 'PAUSED');
    expect((await original.json('backup', 'my backup')).value.runs).toBe(1);
    expectRefusal(await original.exec('backup', 'my backup'), /already/);
    await served.stop();

    const copy = scratchProject();
    expect((await copy.json('restore', original.path('my backup'))).value).toEqual({ runs: 1, damaged: [] });
    const restored = await copy.serve();
    await restored.resolve({ id: escalations[0].id, action: 'APPROVE' });
    expect((await restored.reach(id, 'COMPLETED')).output).toEqual({ work: 'paid' });
  });
});

describe('move', () => {
  test('says which setting it needs', async () => {
    const project = projectWith(WORK);
    await project.exec('run', FLOW);
    expectRefusal(await project.exec('move'), /database/);
  });
});

test('`recover`, `token list` and `token revoke` create no tenant', async () => {
  const project = scratchProject();
  const commands = [['recover'], ['token', 'list'], ['token', 'revoke', 'ci']];
  const codes = (...where) => Promise.all(commands.map(async (args) => (await project.exec(...args, ...where)).code));
  expect(await codes()).toEqual([0, 0, 2]);
  expect(existsSync(project.path('.reweave'))).toBe(false);
  await project.token();
  expect(await codes('--tenant', 'typo')).toEqual([2, 2, 2]);
  expect(existsSync(project.path('.reweave/typo'))).toBe(false);
});

describe('token', () => {
  test('is printed alone and once, works, and stops working when it is revoked', async () => {
    const project = scratchProject();
    const served = await project.serve();
    const { stdout } = await project.exec('token', 'create', '--name', 'night shift', '--role', 'Viewer');
    expect(stdout).toMatch(/^\S+\n$/);
    const token = stdout.trim();
    const viewer = '{ viewer { name role } }';
    expect(await served.ask(viewer, {}, token)).toEqual({ viewer: { name: 'night shift', role: 'VIEWER' } });

    const listed = await project.exec('token', 'list');
    expect(listed.stdout).toMatch(/night shift +viewer/);
    expect(listed.stdout).not.toContain(token);

    expect((await project.exec('token', 'revoke', 'night shift')).code).toBe(0);
    await expect
      .poll(async () => (await served.post(viewer, {}, token)).errors?.[0].extensions.code)
      .toBe('UNAUTHENTICATED');
  });
});
