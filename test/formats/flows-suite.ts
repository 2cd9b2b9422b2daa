import { expect, test } from 'vitest';
import { type Install, upgrading } from './states-suite.ts';

export function flowsSuite(install: Install): void {
  test('runs of format 2 go on from every new kind of step, repeat nothing that was done, and still verify', async () => {
    const { project, service } = await upgrading(install);
    const served = await project.serve();
    const { runs } = await served.ask('{ runs { nodes { id workflow } } }');
    const idOf = (workflow: string) => runs.nodes.find((run) => run.workflow === workflow).id;

    const answer = { action: 'PROVIDE_OUTPUT', output: 'fine' };
    const approve = { action: 'APPROVE' };
    const abort = { action: 'ABORT' };
    const decisions = { items: approve, agent: approve, branch: answer, file: answer, large: answer, aborted: abort };
    for (const [workflow, decision] of Object.entries(decisions)) {
      const [{ id }] = (await served.run(idOf(workflow))).escalations;
      await served.resolve({ id, ...decision });
    }
    await served.ask('mutation($data: JSON) { sendEvent(input: { name: "status", data: $data }) }', {
      data: { ready: true },
    });

    const outputs = {
      items: { mail: ['items-a', 'items-b', 'items-c'] },
      rounds: { poll: [{ ready: false }, { ready: true }] },
      branch: { verdict: 'fine' },
      // The simulated model answers with the last message, which is the tool's result.
      agent: { agent: 'refunded' },
      file: { read: 'a^@b' },
      large: { last: 'línea 19999' },
      killed: { load: [{ done: 'killed-a' }, { done: 'killed-b' }, { done: 'killed-c' }] },
    };
    for (const [workflow, output] of Object.entries(outputs))
      expect({ [workflow]: (await served.reach(idOf(workflow), 'COMPLETED')).output }).toEqual({ [workflow]: output });
    await served.reach(idOf('aborted'), 'FAILED');

    const sent = service.requests.map(({ name }) => name).sort();
    expect(sent).toEqual(['items-b', 'killed-b', 'killed-c', 'refunded', 'undo-aborted-a', 'undo-aborted-b']);
    expect((await project.json('verify')).value).toMatchObject({ intact: true, runs: 8 });
  });
}
