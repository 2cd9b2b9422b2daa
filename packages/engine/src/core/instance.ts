import type { AgentPlace } from '../model/agent.ts';
import type { Scores } from '../model/diagnosis.ts';
import type { Scope } from '../model/job.ts';
import type { Json, JsonObject } from '../model/json.ts';
import type { Attempt, Spend } from '../model/records/attempt.ts';
import type { Climb } from '../model/records/climb.ts';
import type { Effect } from '../model/records/effect.ts';
import type { Approval } from '../model/records/escalation.ts';
import type { Prior, Reads } from '../model/records/prior.ts';
import type { NodeSpec } from '../model/workflow.ts';
import type { Flight, Phase } from './phase.ts';

export const ORIGINS = ['authored', 'item', 'round', 'child', 'turn', 'toolCall', 'repair'] as const;
export type InstanceOrigin = (typeof ORIGINS)[number];

/**
 * What a person approved. It holds for as long as the action renders the same. One that came with a result from an
 * earlier run has only its `edits`, and approves nothing.
 */
export interface Grant extends Partial<Omit<Approval, 'action'>> {
  edits?: JsonObject;
}

/**
 * One step of a run: a node as written, one item or round of it, a node inside it, a turn or a tool call of an agent, or
 * a helper that a repair added.
 */
export interface Instance {
  /** What it runs now, under its own id and with the ids of the instances that it needs. */
  spec: NodeSpec;
  origin: InstanceOrigin;
  /** The `each`, loop, group, `workflow` node or agent that it runs in. A helper has its owner's. */
  parent?: string;
  /** What it adds to the context of itself, its helpers and all inside it. */
  scope?: Scope;
  /** The digests of the items that corrections have put another in place of, and whose side effects stand. */
  displaced?: string[];
  /** It was dropped, and a correction has since put another item in place of the one that it is or runs in. */
  hasNewItem?: boolean;
  /** Only a turn and a tool call have one. */
  place?: AgentPlace;
  /** The order in which instances came into the run. */
  position: number;
  /** Its depth in the graph, from 0, when it was added or last changed. */
  wave: number;
  phase: Phase;
  /** It is no longer in the graph, as its repair was undone or its parent no longer has it. Its trace is kept. */
  removed?: boolean;
  /** A command that was interrupted and has yet to be answered. Nothing else starts for it until then. */
  unwanted?: Flight;
  /** Its open escalation. It may have one and not be waiting: while a probe runs, or once the run has finished. */
  escalationId?: string;

  // Its result.
  /** Passed its gate. A skipped instance has its default here. */
  output?: Json;
  /** The latest output that has not passed the gate: under check, rejected, or blamed since. */
  candidate?: Json;
  scores?: Scores;
  /** The size of its output. */
  bytes?: number;
  reads?: Reads;
  /** A digest of the module or scripts that gave it. */
  code?: string;
  /** Its node has had a new definition since it began, and it keeps to the old. */
  outdated?: boolean;
  /** The events that it has taken. The last gave its output. */
  eventIds?: string[];

  // Its work.
  /** Rises whenever the work is no longer the same work, which gives it a new idempotency key. */
  generation: number;
  /** What its key is made from in place of this run and its own id, if a replay has kept an earlier one. */
  keySource?: { runId: string; nodeId: string };
  /** The latest, oldest first. The event log has them all. */
  attempts: Attempt[];
  tries: number;
  /** The attempt whose answer its latest try used. */
  answeredBy?: number;
  /** Its conditions held, and are not looked at again for another try. */
  entered?: boolean;
  grant?: Grant;
  /** The least that the call would cost which the budget refused it. */
  unaffordable?: Spend;
  /** The rounds that a person has allowed a loop beyond its `max`, or the turns an agent beyond its `maxTurns`. */
  extraRounds?: number;
  prior?: Prior;
  /** Its work has been compared with `prior`. */
  compared?: boolean;
  /** Its output is that of `prior`. */
  kept?: boolean;
  /** A person supplied its output in place of a flagged one, so the results inside it are still those of the wrong one. */
  overruled?: boolean;

  // Kept by the saga.
  effects?: Effect[];
  /** The run was aborted, and its side effect was undone. */
  compensated?: boolean;

  // Kept by healing.
  climb?: Climb;
  feedback?: string;
  /** The answer that `feedback` is about. */
  rejected?: Json;
  /** Its model gave `rejected` twice in a row, so the next prompt does not quote it: the model may be copying it. */
  repeatsItself?: true;
  /** Its next try was asked for by a person. */
  forced?: boolean;
  /** The work that it has done, in tries of a whole node. A try of a half counts as 0.5. */
  runs?: number;
  /** The repair that its model calls are now part of the cost of. */
  billedTo?: string;
  /** What reviews and plans have cost that no repair has followed yet. */
  unbilled?: Spend;
  /** The instances whose repairs its success would prove right. */
  proves?: string[];
  /** Reviewers or a person stand by its output, so it is not blamed again. */
  upheld?: boolean;
  /** Its own breaker has let it through, or has counted its failure: each happens once. */
  admitted?: boolean;
  counted?: boolean;
  /** How often a process has died with it in flight. */
  crashes?: number;
}

/** It has from the start each key that a plain step sets, as code that meets instances of one shape runs faster. */
export function newInstance(spec: NodeSpec, origin: InstanceOrigin, position: number, parent?: string): Instance {
  return {
    spec,
    origin,
    parent,
    scope: undefined,
    place: undefined,
    position,
    wave: 0,
    phase: { type: 'Blocked', resume: 'action' },
    output: undefined,
    candidate: undefined,
    scores: undefined,
    bytes: undefined,
    reads: undefined,
    code: undefined,
    generation: 0,
    attempts: [],
    tries: 0,
    answeredBy: undefined,
    entered: undefined,
    unaffordable: undefined,
    prior: undefined,
    kept: undefined,
    runs: undefined,
  };
}

/** A node as written, as the instance with this id runs it. `prefix` leads to the nodes beside it. */
export function specOf(written: NodeSpec, id: string, prefix = ''): NodeSpec {
  if (!written.inner && id === written.id) return written;
  const { inner, needs, needsAny, ...rest } = written;
  const beside = (names: string[]): string[] => names.map((name) => prefix + name);
  return Object.assign(rest, { id, needs: beside(needs) }, needsAny && { needsAny: beside(needsAny) });
}

/** Whether its definition is a node of a workflow file, as against a turn, a tool call or a repair's helper. */
export function isWritten({ origin }: Instance): boolean {
  return origin === 'authored' || origin === 'item' || origin === 'round' || origin === 'child';
}

/** An output that has been blamed or flagged is its instance's candidate too, until someone upholds it. */
export function isFlagged({ output, candidate }: Instance): boolean {
  return output !== undefined && candidate !== undefined;
}
