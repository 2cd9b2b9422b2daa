import { isDeepStrictEqual } from 'node:util';
import { effectReports, isFinished, isUndoable, type RunState, reach, recordsOf, waitOf } from '@reweave/engine';
import { verifyRun } from '../../packages/runtime/src/store/maintenance/verify.ts';
import { topicOf } from '../../packages/runtime/src/store/sent-events.ts';
import type { Exchange } from './clients.ts';
import type { RunRecord } from './record.ts';
import { plain } from './witness.ts';
import type { World } from './world.ts';

// What must hold once the faults have stopped and the runs have had time. Each check gives what is wrong, if anything.

const dataOf = ({ events }: RunRecord, wanted: string) =>
  events.filter(({ type }) => type === wanted).map(({ data }) => data);

/** No graph waits this long, so a time that is further off was put off by a clock that jumped back. */
const LONGEST_WAIT_MS = 60_000;

const waitsOf = ({ nodes }: RunState) => [...nodes.values()].flatMap((node) => (!node.removed && waitOf(node)) || []);

/** It has ended, or waits only for people and events. A run that is parked, or has lost its way, is not at rest. */
export function isAtRest({ state }: RunRecord, { timeline, clockErrorMs, witness }: World): boolean {
  const { status, heldBy } = state.head;
  if (isFinished(status) || (heldBy && status === 'PAUSED')) return true;
  if (state.head.awaitsTurn) {
    const others = [...witness.runs.values()].map((run) => run.state.head).filter((head) => !head.finishedAt);
    return others.filter((head) => !head.awaitsTurn || head.heldBy).length >= state.head.limit.runs;
  }
  const open = [...state.escalations.values()].filter((one) => one.status === 'OPEN');
  const waits = waitsOf(state);
  const isPutOff = ({ until }) => until > timeline.now + clockErrorMs + LONGEST_WAIT_MS;
  const isDue = (wait) => wait.type === 'task' || (wait.until && !isPutOff(wait));
  // A parked node that has been let out cannot start while a person decides on the budget, or on a node that it needs.
  const isBehindPerson = ({ nodeId: id }) => {
    const node = state.nodes.get(id);
    const upstream = new Set(reach(node.spec.needs, (need) => state.nodes.get(need)?.spec.needs ?? []));
    const holdsUp = ({ kind, affected, nodeId, parkedOn }) =>
      kind === 'BUDGET' || affected?.includes(id) || (!parkedOn && upstream.has(nodeId));
    return !waitOf(node) && open.some(holdsUp);
  };
  if (open.some((one) => one.parkedOn && !isBehindPerson(one)) || waits.some(isDue) || state.index.counts.backOffs > 0)
    return false;
  if (status === 'PAUSED') return open.length > 0;
  return status === 'WAITING' && waits.some((wait) => wait.type === 'event' || isPutOff(wait));
}

const OF_A_RUN: Record<string, (run: RunRecord, world: World) => unknown> = {
  'every run ends or pauses': (run, world) => !isAtRest(run, world) && `It is ${run.state.head.status}.`,

  async 'no acknowledged result is lost'({ state, hashes }, { store }) {
    const { intact, events, problem } = await verifyRun(store, state.head.id);
    return (!intact || events !== hashes.length) && (problem ?? `${events} of ${hashes.length} events are there.`);
  },

  async 'replay gives the live state'({ state }, { store: { ledger } }) {
    const expected = plain(recordsOf(state));
    const loaded = await ledger.load(state.head.id);
    if (loaded.damage || !isDeepStrictEqual(plain(recordsOf(loaded.state)), expected)) return 'Its log differs.';
    return !isDeepStrictEqual(plain(await ledger.read(state.head.id)), expected) && 'Its rows differ.';
  },

  'every side effect is undone or reported'({ state, effects, wasLeftAsItIs }) {
    const reports = effectReports(state).filter(({ status }) => status !== 'UNDONE');
    const unknown = [...effects].find(([, { job }]) => !reports.some(({ nodeId }) => nodeId === job.node.id));
    if (unknown) return `Nothing says that ${unknown[0]} stands.`;
    // A restored run undoes nothing until a person lets it go on.
    const isOver = state.head.ending && !state.head.heldBy && !wasLeftAsItIs;
    const due = isOver && reports.find(({ undoable, status }) => undoable && status !== 'STUCK');
    return due && `${due.nodeId} was not undone.`;
  },

  async 'no wait misses its event'({ state }, { store }) {
    const { head, index } = state;
    const sent = 'SELECT "id" FROM "SentEvent" WHERE $1 IN ("topic", "nameTopic") AND "at" >= $2';
    for (const { name, key } of head.heldBy ? [] : waitsOf(state).filter(({ type }) => type === 'event')) {
      const events = await store.database.query(sent, topicOf(name, key), head.startedAt);
      if (events.some(({ id }) => !index.takenEvents.has(id))) return `It still waits for ${name} ${key}.`;
    }
    return undefined;
  },

  'work that no longer applies is undone'({ state, effects, waivers }) {
    const isLeft = ([key, { job }]) => {
      const { removed, phase, effects: known } = state.nodes.get(job.node.id);
      const isExcused =
        !isUndoable(job.node.method) || waivers.has(key) || known.some(({ status }) => status === 'STUCK');
      return (removed || phase.type === 'Skipped') && !isExcused;
    };
    const [key] = (state.head.status === 'COMPLETED' && [...effects].find(isLeft)) || [];
    return key && `${key} stands.`;
  },

  "one run's input never changes another's result"({ state: { input, head, escalations } }) {
    const isSpoilt = head.status !== 'COMPLETED' || head.degraded || escalations.size > 0;
    return input?.isGood && isSpoilt && `It is ${head.status}${head.degraded ? ' and degraded' : ''}.`;
  },

  'a failed run leaves a dead letter': ({ state }) =>
    state.head.status === 'FAILED' && [...state.deadLetters.values()].every(({ recovered }) => recovered) && 'None.',

  'a clean shutdown is no crash': (run) =>
    !run.wasTakenOver && dataOf(run, 'RunRecovered').length > 0 && 'It was recovered, though no owner died.',

  'only a person lets an effect stand': (run) =>
    run.waivers.size > 0 &&
    !dataOf(run, 'EscalationClosed').some(({ resolution }) => resolution.action) &&
    'Nobody did.',
};

const WAS_CARRIED_OUT = {
  resolve: (run, { escalationId, decision }) => run.state.escalations.get(escalationId).resolution?.by === decision.by,
  redo: (run, { escalationIds: [id], by }) => run.state.escalations.get(id).resolution?.by === by,
  cancel: (run) => run.state.head.ending === 'CANCELLED',
  compensate: (run) => run.state.head.ending !== undefined,
  retryNow: (run, { by }) => dataOf(run, 'NodeDeferred').some((data) => data.by === by),
  flag: (run, { by }) => dataOf(run, 'NodeBlamed').some(({ failure }) => failure.message.startsWith(`${by}:`)),
};

function auditExchanges({ witness }: World, exchanges: Exchange[]): void {
  const started = new Map<string, string>();
  for (const { process, runId, key, request, reply, isEvent } of exchanges) {
    const run = witness.runs.get(runId);
    const what = `${request?.type ?? 'start'} ${run?.name} at ${process.id}`;
    if (!reply && !process.isDead) witness.fail('every request is answered', what);
    if (reply === 'BAD_USER_INPUT' && WAS_CARRIED_OUT[request.type](run, request))
      witness.fail('a refusal changes nothing', what);
    if (reply !== 'ok' || isEvent) continue;
    if (!run || (request && !WAS_CARRIED_OUT[request.type](run, request)))
      witness.fail('no acknowledged result is lost', what);
    if (key && (started.get(key) ?? runId) !== runId) witness.fail('one key gives one run', what);
    started.set(key, runId);
  }
}

export async function audit(world: World, exchanges: Exchange[]): Promise<void> {
  const { witness } = world;
  for (const run of witness.runs.values()) {
    witness.tally(`run: ${run.state.head.status}`);
    for (const [check, find] of Object.entries(OF_A_RUN)) {
      const problem = await find(run, world);
      if (problem) witness.fail(check, `${run.name}: ${problem}`);
    }
  }
  auditExchanges(world, exchanges);
  for (const { id, breakers, drivers } of world.living) {
    if (drivers.isClosing) witness.fail('a shutdown ends', id);
    if (breakers.permits) witness.fail("a breaker's permits come back", `${id} holds ${breakers.permits}.`);
  }
}
