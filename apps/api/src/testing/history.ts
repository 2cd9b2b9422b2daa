import { breakerRef } from '@reweave/engine';
import { expect, vi } from 'vitest';

/** Leaves one of every kind of record in the default tenant, and returns their ids. */
export async function makeHistory(api) {
  const completed = await api.reach(await api.start('simple'), 'COMPLETED');
  const failed = await api.reach(await api.start('breakable'), 'PAUSED');
  await api.resolve({ id: failed.escalations[0].id, action: 'RETRY', remember: true });
  const again = await api.reach(failed.id, 'PAUSED');
  await api.resolve({ id: again.escalations.at(-1).id, action: 'ABORT' });
  await api.reach(failed.id, 'FAILED');
  const paused = await api.reach(await api.start('breakable'), 'PAUSED', 'mutations { id }');
  const [letter] = (await api.ask('{ deadLetters { nodes { id } } }')).nodes;
  const replay = await api.ask('mutation($ids: [ID!]) { replayDeadLetters(input: { ids: $ids }) { id } }', {
    ids: [letter.id],
  });
  const progress = () => api.ask('query($id: ID!) { replay(id: $id) { waiting } }', replay);
  await vi.waitFor(async () => expect(await progress()).toEqual({ waiting: 1 }), 30_000);
  await api.start('outside');
  const task = await api.ask('mutation { claimTasks(queue: "maths", waitMs: 30000) { token } }');
  // Any tenant may set its own breaker of a provider that is set up.
  const breaker = breakerRef('PROVIDER', 'retired');
  await (await api.server.runtimeOf('default')).breakers.set(breaker, 'OPEN', { by: 'test', reason: 'A drill.' });
  const [{ id: escalation, incidentId: incident }] = paused.escalations;
  return {
    completed: completed.id,
    run: paused.id,
    escalation,
    incident,
    mutation: paused.mutations[0].id,
    fix: failed.escalations[0].id,
    letter: letter.id,
    replay: replay.id,
    task: task[0].token,
    breaker: breaker.id,
    token: (await api.ask('{ tokens { id } }'))[0].id,
  };
}
