import { loadSettings, loadWorkflow, withStore } from '@reweave/runtime';
import { expect, onTestFinished, test } from 'vitest';
import { type Project, scratchProject } from '../support/index.ts';
import { INPUT, startService, WORKFLOWS } from './states.ts';

/** Puts a copy of a fixture where the project will find it, and gives the settings for that. */
export type Install = (project: Project) => Promise<object>;

export async function upgrading(install: Install) {
  const [project, service] = [scratchProject(), await startService()];
  onTestFinished(service.close);
  Object.assign(project.env, service.env);
  project.settings({ ...service.settings, breaker: { cooldown: '100ms' }, ...(await install(project)) });
  for (const [name, definition] of Object.entries(WORKFLOWS)) project.workflow(name, definition);
  const settings = await loadSettings({ directory: project.directory, env: service.env });
  return { project, service, settings };
}

export function statesSuite(install: Install): void {
  test('runs of format 1 go on from every state, repeat nothing that was done, and still verify', async () => {
    const { project, service } = await upgrading(install);
    service.replies.set('checking', { status: 200, body: { pass: true } });
    const served = await project.serve();
    const { runs } = await served.ask('{ runs { nodes { id workflow costKnown degraded } } }');
    // Newest first, so a replay comes before the run that it replays.
    const listed = (workflow: string) => runs.nodes.find((run) => run.workflow === workflow);
    const reach = (workflow: string, status = 'COMPLETED') => served.reach(listed(workflow).id, status);
    const done = (name: string) => ({ done: name });
    expect(runs.nodes).toHaveLength(19);
    expect([listed('finished').costKnown, listed('dropped').degraded]).toEqual([false, true]);
    expect(listed('compacted')).toMatchObject({ costKnown: true, degraded: false });

    for (const [workflow, action] of [
      ['paused', 'RETRY'],
      ['approval', 'APPROVE'],
    ])
      for (const { id } of (await served.run(listed(workflow).id)).escalations) await served.resolve({ id, action });
    const { claimTasks } = await served.ask('mutation { claimTasks(queue: "jobs", max: 9, waitMs: 30000) { token } }');
    expect(claimTasks).toHaveLength(1);
    await served.ask('mutation($token: String!) { completeTask(token: $token, output: "worked") }', claimTasks[0]);

    const outputs = {
      finished: { send: done('finished') },
      compacted: { load: done('compacted-load') },
      dropped: { extra: 'none' },
      paused: { pay: done('paused') },
      approval: { request: done('approval'), program: 'A7', model: 'approval-model' },
      approved: { pay: done('approved') },
      parked: { write: 'parked' },
      split: { read: expect.stringMatching(/alpha.*omega/s) },
      task: { work: 'worked' },
      killed: { load: done('killed') },
      checking: { pay: done('checking-pay') },
      backoff: { load: done('backoff') },
      queued: { load: done('queued') },
      replay: { pay: done('replay') },
    };
    for (const [workflow, output] of Object.entries(outputs))
      expect({ [workflow]: (await reach(workflow)).output }).toEqual({ [workflow]: output });
    for (const workflow of ['undoing', 'unsafe']) await reach(workflow, 'FAILED');

    const letters = await served.ask('{ deadLetters { nodes { id runId } } }');
    const ids = letters.deadLetters.nodes.filter(({ runId }) => runId === listed('failed').id).map(({ id }) => id);
    const replay = 'mutation($ids: [ID!]) { replayDeadLetters(input: { ids: $ids }) { id } }';
    const job = (await served.ask(replay, { ids })).replayDeadLetters;
    await expect
      .poll(() => served.ask('query($id: ID!) { replay(id: $id) { status succeeded } }', job))
      .toEqual({ replay: { status: 'COMPLETED', succeeded: 1 } });

    const names = service.requests.map(({ name }) => name).filter((name) => !/alpha.*omega/s.test(name));
    const resumed = 'approval approval-model approved backoff checking failed killed omega parked paused queued';
    expect(names.sort()).toEqual(`${resumed} replay replay-hold undo-undoing-first undo-unsafe`.split(' '));

    service.replies.set('remembered', { status: 500 });
    // Its input is large enough to be stored by its hash, in a table that format 1 lacked.
    const input = { ...INPUT, note: 'x'.repeat(5000) };
    const { mutations } = await served.reach(await served.startRun('remembered', input), 'PAUSED');
    expect(mutations.map(({ strategy }) => strategy)).toContain('ANALOGIZE');

    const events = 'query($id: ID!) { run(id: $id) { events(filter: { nodeId: "load" }) { nodes { type data } } } }';
    const log = (await served.ask(events, { id: listed('killed').id })).run.events.nodes;
    expect(log[0]).toEqual({ type: 'NodeStarted', data: { nodeId: 'load' } });
    expect(log.at(-1).type).toBe('NodeCompleted');
    expect((await project.json('verify')).value).toMatchObject({ intact: true, runs: 21 });
  });

  test('two processes convert at once, and each definition comes out as its file is read today', async () => {
    const { project, settings } = await upgrading(install);
    const read = () =>
      withStore(settings, 'default', async ({ db, ledger }) => {
        const runs = await db.run.findMany({ orderBy: { id: 'asc' } });
        return Promise.all(runs.map(({ id }) => ledger.load(id)));
      });
    for (const { state, strategy, damage } of (await Promise.all([read(), read()])).flat()) {
      expect([strategy, damage]).toEqual(['REPLAY', undefined]);
      const { name, nodes } = state.workflow;
      // As text, since a node's breaker and its remembered fixes go by that.
      const today = await loadWorkflow(project.path(`workflows/${name}.yaml`), settings);
      expect(JSON.stringify(nodes)).toBe(JSON.stringify(today.nodes));
    }
  });
}
