import { describe, expect, test } from 'vitest';
import { scratchProject } from '../support/index.ts';
import { FLOW, projectWith, step } from './steps.ts';

describe('serve', () => {
  test('prints a link that signs in to the console, and exits with 0 when it is stopped', async () => {
    const running = scratchProject().start('serve', '--port', '0');
    await running.firstLine();
    const link = /http:\S+sign-in\S+/.exec(running.stdout)[0];
    const signIn = await fetch(link, { redirect: 'manual' });
    expect(signIn.headers.get('set-cookie')).toContain('HttpOnly');
    expect(await (await fetch(new URL('/', link))).text()).toContain('/_next/static');
    expect((await running.stop()).code).toBe(0);
  });

  test('signs the link in to the tenant that was asked for', async () => {
    const running = scratchProject().start('serve', '--port', '0', '--tenant', 'acme', '--json');
    const { url, signInLink } = JSON.parse(await running.firstLine());
    const [cookie] = (await fetch(signInLink, { redirect: 'manual' })).headers.get('set-cookie').split(';');
    const reply = await fetch(new URL('/graphql', url), {
      method: 'POST',
      headers: { cookie, origin: new URL(url).origin, 'content-type': 'application/json' },
      body: JSON.stringify({ query: '{ viewer { tenant } }' }),
    });
    expect(await reply.json()).toEqual({ data: { viewer: { tenant: 'acme' } } });
  });

  test('takes on a run that `run` left waiting for a person', async () => {
    const project = projectWith(`export const work = () => 'done';`, { work: step('work', { approve: true }) });
    const served = await project.serve();
    const { value } = await project.json('run', FLOW);
    await served.resolve({ id: value.escalations[0].id, action: 'APPROVE' });
    expect((await served.reach(value.id, 'COMPLETED')).output).toEqual({ work: 'done' });
  });

  test("outlives a step's stray exception and rejection, and keeps their text out of the log", async () => {
    const project = projectWith(
      `export const work = ({ with: { secret } }) => {
      setTimeout(() => { throw new RangeError(secret); });
      Promise.reject(new TypeError(secret));
      console.log('chatter');
    };`,
      { work: step('work', { with: { secret: '{{ secrets.PASSWORD }}' } }) },
    );
    project.env.PASSWORD = 'correct horse';
    const served = await project.serve();
    await served.reach(await served.startRun('flow'), 'COMPLETED');
    await expect.poll(() => served.process.stderr).toMatch(/TypeError[\s\S]*RangeError[\s\S]*steps\.mjs/);
    await served.reach(await served.startRun('flow'), 'COMPLETED');

    const { code, stdout, stderr } = await served.stop();
    expect(code).toBe(0);
    expect(Object.keys(JSON.parse(stdout))).toEqual(['url', 'signInLink']);
    expect(stderr).not.toContain('correct horse');
  });
});
