import { isDeepStrictEqual } from 'node:util';
import { definitionIdOf, isRepeatable, isUndoable, type Job, recordsOf } from '@reweave/engine';
import type { Commit } from '@reweave/runtime';
import { RunRecord, workOf } from './record.ts';
import type { Timeline } from './timeline.ts';

export interface Violation {
  /** The promise that was broken. */
  check: string;
  detail: string;
}

interface Deed {
  actor: string;
  runId: string;
  job: Job;
}

export const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

/** Sees what reaches the disk and what reaches the outside world, and holds each against the other as it happens. */
export class Witness {
  readonly runs = new Map<string, RunRecord>();
  readonly history: string[] = [];
  /** How often each kind of thing happened, which shows that a seed did more than pass. */
  readonly tallies = new Map<string, number>();
  violation?: Violation;
  readonly #startedAt: number;

  constructor(private readonly timeline: Timeline) {
    this.#startedAt = timeline.now;
  }

  note(line: string): void {
    if (!this.violation) this.history.push(`${String(this.timeline.now - this.#startedAt).padStart(6)} ${line}`);
  }

  tally(what: string): void {
    this.tallies.set(what, (this.tallies.get(what) ?? 0) + 1);
  }

  fail(check: string, detail: string): void {
    this.violation ??= { check, detail };
  }

  owns(actor: string, runId: string): boolean {
    return this.runs.get(runId)?.owner.ownerId === actor;
  }

  claimed(runId: string, { ownerId, fence, from }): void {
    const run = this.runs.get(runId);
    this.note(`${ownerId} takes ${run.name} from ${from ?? 'nobody'}`);
    run.owner = { ownerId, fence };
    run.wasTakenOver ||= from !== null;
  }

  /** What happened after the backup is lost to the store, so nothing may follow from the backup until a person says. */
  restored(records: (readonly [string, RunRecord])[]): void {
    this.note('the backup is restored');
    this.runs.clear();
    for (const [id, run] of records) this.runs.set(id, Object.assign(run, { isUnattended: true }));
  }

  /** `live` is the state that its owner had in memory. */
  stored(actor: string, { run: row, rows, durable, releases }: Commit, live?: string): void {
    const run = this.runs.get(row.id) ?? new RunRecord(`r${this.runs.size + 1}`);
    this.runs.set(row.id, run);
    run.owner ??= { ownerId: row.ownerId, fence: row.fence };
    const fresh = rows.Event.filter(({ seq, hash }) => run.hashes[seq - 1] !== hash);
    if (fresh.length === 0) return;
    if (row.fence !== run.owner.fence)
      this.fail('only the owner writes', `${actor} wrote ${run.name} after losing it.`);
    for (const event of fresh) {
      run.append(event, durable);
      const { type, data } = run.events.at(-1);
      this.note(`${actor} stores ${run.name} ${type} ${data.nodeId ?? data.status ?? ''}`);
      if (type === 'RunAborted' && data.reason.startsWith('The process that ran it died')) this.#abortedByCrash(run);
      if (type === 'NodeCompleted') this.tally(`done: ${run.state.nodes.get(data.nodeId).spec.method.action.type}`);
      if (type === 'NodeSkipped') this.tally(`skipped: ${data.why}`);
      if (type === 'NodeStarted' && run.spoken.has(data.nodeId))
        this.fail('no finished turn or tool call is repeated', `${run.name} started ${data.nodeId} again.`);
      if (type === 'WorkCompared') this.#compared(run, data);
      this.tally(data.mutation ? `mutation: ${data.mutation.type}` : `event: ${type}`);
    }
    if (releases) run.owner.ownerId = null;
    if (run.state.head.limit) this.#keepsLimit(run);
    if (live && !isDeepStrictEqual(JSON.parse(live), plain(recordsOf(run.state))))
      this.fail('replay gives the live state', `${run.name} differs after event ${run.events.length}.`);
  }

  /** Those that only undo their work are left out, as a finished run may do that at any time. */
  #keepsLimit({ name, state: { head } }: RunRecord): void {
    const heads = [...this.runs.values()].map(({ state }) => state.head);
    const working = heads.filter((other) => !other.awaitsTurn && !other.ending && !other.finishedAt);
    if (working.length > head.limit.runs) this.fail('a limit holds', `${name} is one of ${working.length} at work.`);
    if (head.awaitsTurn && working.length > 0) this.tally('a run waits for its turn');
  }

  starting({ runId, job }: Deed): void {
    const { node, attempt, conversation } = job;
    if (conversation && conversation.past.length !== conversation.turn - 1)
      this.fail('a turn has its whole conversation', `${node.id} has ${conversation.past.length} turns before it.`);
    const key = workOf(node.id, job.key);
    const run = this.runs.get(runId);
    if (!run?.spans.has(key) || run.state.nodes.get(node.id).tries < attempt)
      this.fail('nothing is done before it is stored', `Try ${attempt} of ${key} began with no stored intent.`);
    else if (!isRepeatable(node.method) && !run.synced.has(`${key} ${attempt}`))
      this.fail('nothing is done before it is stored', `The intent of ${run.name} ${key} was not synced.`);
  }

  calling(runId: string): void {
    const run = this.runs.get(runId);
    run.modelCalls += 1;
    if (run.modelCalls > run.events.filter(({ type }) => type === 'ModelCalled').length)
      this.fail('nothing is done before it is stored', `${run.name} called a model off the record.`);
  }

  acted({ actor, runId, job }: Deed, tookEffect: boolean): void {
    const { node } = job;
    const key = workOf(node.id, job.key);
    const run = this.runs.get(runId);
    if (this.violation) return;
    this.note(`${actor} runs ${run.name} ${key}${tookEffect ? '' : ', which does nothing'}`);
    if (run.isUnattended) this.fail('a restore does nothing by itself', `${run.name} ran ${key}.`);
    if (!isRepeatable(node.method)) this.#repeatsNoEarlierRun(run, job);
    // A frozen owner can start what it had stored, after its successor has moved on. Only the receiver can refuse that.
    const isLate = !this.owns(actor, runId) && node.method.action.type !== 'worker';
    if (isLate && (run.undosBegun.has(key) || run.waivers.has(key) || isRepeatable(node.method))) return;
    const isSameWork = ({ id }) => id === node.id || (node.role?.type === 'part' && id === node.role.of);
    for (const [earlier, effect] of run.effects) {
      const other = effect.job.node;
      if (isSameWork(other) && !isRepeatable(other.method) && !(run.waivers.get(earlier) > effect.at))
        this.fail('no unsafe action runs twice', `${run.name} ran ${key} while the effect of ${earlier} stood.`);
    }
    if (tookEffect && (!isRepeatable(node.method) || isUndoable(node.method)))
      run.effects.set(key, { job, at: run.spans.get(key).lastStart });
  }

  undoing({ actor, runId, job }: Deed): void {
    const key = workOf(job.node.id, job.key);
    const run = this.runs.get(runId);
    this.note(`${actor} undoes ${run.name} ${key}`);
    if (run.isUnattended) this.fail('a restore does nothing by itself', `${run.name} undid ${key}.`);
    run.undosBegun.add(key);
    if (!this.owns(actor, runId)) return;
    if (!run.orderedUndos.has(key))
      this.fail('nothing is done before it is stored', `${run.name} undid ${key} with no stored order.`);
    for (const [other, orderedAt] of run.orderedUndos) {
      const cameLater = run.spans.get(other).firstStart > run.spans.get(key).end;
      if (cameLater && orderedAt <= run.orderedUndos.get(key) && run.effects.has(other))
        this.fail('undos run in reverse', `${run.name} undid ${key} before ${other}, which came after it.`);
    }
  }

  undid({ runId, job }: Deed): void {
    this.runs.get(runId).effects.delete(workOf(job.node.id, job.key));
  }

  #abortedByCrash({ name, state, effects, finished, waivers }: RunRecord): void {
    if (state.workflow.onCrash === 'abort') return;
    this.tally('a crash aborts');
    for (const [key, { job }] of effects) {
      const { node } = job;
      const mayStay = isRepeatable(node.method) || (node.method.pivot && finished.has(key)) || waivers.has(key);
      if (!mayStay && !isUndoable(node.method))
        this.fail('a crash undoes all or asks', `${name} was aborted, though ${key} cannot be undone.`);
    }
  }

  #compared({ name, state }: RunRecord, { nodeId, keeps }): void {
    const { spec, prior } = state.nodes.get(nodeId);
    this.tally(`a ${prior.isOwn ? 'correction' : 'replay'} keeps: ${keeps}`);
    if (prior.isOwn || keeps !== 'output') return;
    const earlier = [...this.runs.get(state.head.replayOf).state.nodes.values()].find(
      (node) =>
        definitionIdOf(node.spec.id) === definitionIdOf(nodeId) && node.origin === state.nodes.get(nodeId).origin,
    );
    if (earlier?.output !== undefined && !isDeepStrictEqual(spec.with, earlier.spec.with))
      this.fail('a replay reuses only the same work', `${name} kept the output of ${nodeId}, which was edited.`);
  }

  #repeatsNoEarlierRun(run: RunRecord, job: Job): void {
    const { id } = job.node;
    // A step in another file is not told of the rounds around it, so those are read from its ancestors.
    const roundsOf = (within: RunRecord, nodeId?: string): string => {
      const node = within.state.nodes.get(nodeId);
      if (node?.spec.role) return roundsOf(within, node.spec.role.of);
      return node ? roundsOf(within, node.parent) + (node.origin === 'round' ? nodeId.match(/\[\d+\]$/)[0] : '') : '';
    };
    const placeOf = (within: RunRecord, { node, item, arguments: given }: Job) =>
      `${definitionIdOf(node.id)} ${item} ${roundsOf(within, node.id)} ${given?.order}`;
    let earlier = run;
    // A person's word in one replay holds for those that follow it.
    while (!earlier.decided.has(definitionIdOf(id)) && earlier.state.head.replayOf) {
      earlier = this.runs.get(earlier.state.head.replayOf);
      for (const [key, { job: other }] of earlier.effects) {
        const isSamePlace = placeOf(earlier, other) === placeOf(run, job);
        if (isSamePlace && earlier.finished.has(key) && !isRepeatable(other.node.method))
          this.fail('a replay repeats nothing unasked', `${run.name} ran ${id} while ${earlier.name} ${key} stood.`);
      }
    }
  }
}
