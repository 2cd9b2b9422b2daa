import { type RunState, takeTouched } from '@reweave/engine';
import { GENESIS, isBroken, linkHash, sha256 } from './chain.ts';
import type { Change } from './changes.ts';
import { exchangeRow } from './exchanges.ts';
import type { Batch, ChainHead, CommitResult, Observation } from './journal.ts';
import { moveOf, type PlaceChange } from './places.ts';
import * as row from './rows.ts';
import { ValuePacker } from './values.ts';
import { RUNS_WOKEN } from './wake-runs.ts';

/** A batch as rows of text, which share nothing with the live state. It may be tried any number of times. */
export interface Commit {
  /** The chain's head once this is stored. */
  head: ChainHead;
  /** The range in which the stored head must lie. Absent for a new run. */
  follows?: { fromSeq: number; toSeq: number };
  releases: boolean;
  expectsNews: boolean;
  durable: boolean;
  move?: PlaceChange;
  run: row.RunRow;
  rows: row.Rows;
  answers: { id: string; answer: string }[];
}

const packers = new WeakMap<RunState, ValuePacker>();

function chained({ state, events, head = GENESIS }: Batch, values: ValuePacker): row.Rows['Event'] {
  let { seq, hash } = head;
  return events.map(({ type, at, data }) => {
    const event = { runId: state.head.id, seq: ++seq, type, at, data: values.pack(data), hash };
    hash = event.hash = linkHash(hash, event, sha256(event.data));
    return event;
  });
}

/** An output may be observed and then blamed in one batch, and PostgreSQL refuses a statement that writes a row twice. */
function lastOfEachTry(observations: Observation[]): Observation[] {
  return [...new Map(observations.map((one) => [`${one.generation} ${one.nodeId}`, one])).values()];
}

/** Takes the state's touched records, so call it once for each batch. */
export function prepareCommit(batch: Batch): Commit {
  const { state, head: before } = batch;
  const values = packers.get(state) ?? new ValuePacker(state.head.id);
  packers.set(state, values);
  const events = chained(batch, values);
  const { seq, hash } = events.at(-1) ?? before ?? GENESIS;
  const touched = takeTouched(state);
  const run = row.runRow(batch, touched, { seq, hash }, values);
  return {
    head: { seq, hash },
    // A damaged log may run past its stored head.
    follows: before && { fromSeq: isBroken(before.hash) ? 0 : before.seq, toSeq: before.seq },
    releases: batch.release !== undefined || (!before && run.ownerId === null),
    expectsNews: batch.release?.expectsNews ?? false,
    durable: batch.durable,
    move: moveOf(batch),
    run,
    rows: {
      RunSource:
        before && !batch.events.some(({ type }) => type === 'RunRedefined')
          ? []
          : [row.sourceRow(state, batch.origin?.idempotencyKey)],
      Event: events,
      Node: (before ? touched.nodes : [...state.nodes.values()]).map((node) => row.nodeRow(run.id, seq, node, values)),
      GraphMutation: touched.mutations.map((mutation) => row.mutationRow(run, mutation, state)),
      Escalation: touched.escalations.map((escalation) => row.escalationRow(run, escalation)),
      DeadLetter: touched.deadLetters.map((letter) => row.deadLetterRow(run.id, run.workflow, letter)),
      Warning: touched.warnings.map((warning) => row.warningRow(run, warning)),
      RememberedFix: touched.escalations.flatMap((escalation) => row.fixRows(run, escalation)),
      Exchange: (batch.exchanges ?? []).map((exchange) => exchangeRow(run.id, exchange, values)),
      Value: values.take(),
      Observation: lastOfEachTry(batch.observations).map((observation) => row.observationRow(run.id, observation)),
    },
    answers: batch.answers.map(row.answerRow),
  };
}

/** What the commits that are stored have changed. */
export function changesOf(commits: Commit[], results: CommitResult[]): Change[] {
  const changes: Change[] = [];
  for (const [index, { run, rows, answers, move }] of commits.entries()) {
    if (results[index] !== 'stored') continue;
    changes.push({ topic: 'run', id: run.id });
    if (move && move.step !== 'stays') changes.push(RUNS_WOKEN);
    for (const { id } of rows.GraphMutation) changes.push({ topic: 'mutation', id });
    for (const { id } of rows.Escalation) changes.push({ topic: 'escalation', id });
    for (const { id } of rows.DeadLetter) changes.push({ topic: 'deadLetter', id });
    for (const { id } of answers) changes.push({ topic: 'request', id });
  }
  return changes;
}
