// Whether a run will go on by itself, for clients that wait for it.
import { type Instance, isFinished, parseJson } from '@reweave/engine';
import { holdersAhead, isAtRest, isSuspended } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import type { RunRecord } from '../records.ts';
import { builder } from './builder.ts';
import { Run } from './refs.ts';

async function atRest(
  { id, head, seq, status, awaitsTurn, nodeCount }: RunRecord,
  context: ApiContext,
): Promise<boolean> {
  if (!isSuspended(status)) return isFinished(status);
  const { runtime, loaders, allowance } = context;
  if (awaitsTurn) {
    const holders = await Promise.all(
      (await holdersAhead(runtime.store.database, id)).map((id) => loaders.run.load(id)),
    );
    // One that has just been given its place or has just left it is still moving.
    const resting = holders.map((run) => run && !run.awaitsTurn && !isFinished(run.status) && atRest(run, context));
    return holders.length > 0 && (await Promise.all(resting)).every(Boolean);
  }
  allowance.spendNodes(nodeCount);
  const [workflow, rows, escalations] = await Promise.all([
    loaders.workflow.load(id),
    loaders.nodes.load({ runId: id, afterSeq: -1 }),
    loaders.escalations.load(id),
  ]);
  // A run that has had a commit since its head was read is moving.
  if (!workflow || (await loaders.run.load(id))?.seq !== seq) return false;
  const nodes = rows.map(({ record }) => parseJson<Instance>(record));
  return isAtRest({ head, workflow, nodes, escalations }, Date.now());
}

builder.objectFields(Run, (t) => ({
  atRest: t.boolean({
    description:
      'It has ended, or waits only for a person, an event, a timer over `retry.maxWait`, or its turn behind runs that do. False while a step outwaits a service, though it is then `PAUSED`.',
    resolve: (run, _, context) => atRest(run, context),
  }),
  awaitsProgram: t.boolean({
    description:
      'It could go on, and has plain functions, whose program has not taken it up. That program may be down.',
    resolve: ({ id, hasFunctions }, _, { runtime }) => hasFunctions && runtime.runs.awaitsProgram(id),
  }),
}));
