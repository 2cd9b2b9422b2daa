import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { sign } from '@octokit/webhooks-methods';
import { expect, onTestFinished, test, vi } from 'vitest';
import { exampleProject } from './stage.ts';

const DIFF = "+  return db.query('SELECT * FROM users WHERE name = ' + name);";

test('a signed webhook starts the review of a pull request, and the weekday report sums up the commits', async () => {
  const github = createServer(({ url }, response) => response.end(url === '/repos/acme/shop/pulls/12' ? DIFF : ''));
  await once(github.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => github.close());
  const { project } = await exampleProject({ vars: { github: `http://127.0.0.1:${github.address().port}` } });
  project.env.GITHUB_WEBHOOK_SECRET = 'a secret for the example';
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd: project.directory });
  git('init', '-q');
  git('commit', '-q', '--allow-empty', '--no-gpg-sign', '-m', 'Send invoices as PDF');
  const [served, checked] = await Promise.all([
    project.serve(),
    project.json('check', 'workflows/weekday-report.yaml'),
  ]);

  const deliver = async (event, payload) => {
    const body = JSON.stringify(payload);
    const headers = {
      'x-github-event': event,
      'x-hub-signature-256': await sign(project.env.GITHUB_WEBHOOK_SECRET, body),
    };
    return (await fetch(`${served.url}/hooks/default/pull-request`, { method: 'POST', headers, body })).json();
  };
  expect(await deliver('ping', { hook_id: 1 })).toEqual({ ignored: true });
  const { runId } = await deliver('pull_request', {
    action: 'opened',
    number: 12,
    repository: { full_name: 'acme/shop' },
  });
  expect((await served.reach(runId, 'COMPLETED')).output.verdict).toBe('request_changes');

  const inBerlin = (time) =>
    new Date(time).toLocaleString('en-GB', { timeZone: 'Europe/Berlin', weekday: 'short', hour: '2-digit' });
  const weekdayAtSeven = expect.stringMatching(/^(Mon|Tue|Wed|Thu|Fri),? 07$/);
  expect(checked.value.files[0].triggers[0].nextTimes.map(inBerlin)).toEqual(Array(3).fill(weekdayAtSeven));
  // The real time may be seven o'clock, and then the schedule's own run must end first.
  const runNow = async () => (await served.post('mutation { runSchedule(workflow: "weekday-report") { id } }')).data;
  const { runSchedule } = await vi.waitUntil(runNow, 30_000);
  expect((await served.reach(runSchedule.id, 'COMPLETED')).output).toBe('Send invoices as PDF');
});
