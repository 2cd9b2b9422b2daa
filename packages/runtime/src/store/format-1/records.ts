// Turns the records of a run of format 1 into today's. Any of them may be missing, as a damaged row is left out.

import {
  type Approval,
  type Attempt,
  type Effect,
  type Escalation,
  type Failure,
  failureFingerprint,
  type GraphChange,
  type Instance,
  isFinished,
  isRepeatable,
  type Json,
  type NodeSpec,
  ownerIdOf,
  type RunHead,
  type RunRecords,
  standingEffects,
  stringifyJson,
  versionOf,
  type Workflow,
  wayOf,
} from '@reweave/engine';
import { verbatim } from '../../values/references.ts';
import { convertApproval } from './approval.ts';
import { asReportedToday } from './failure.ts';
import { commandOf, phaseOf } from './phase.ts';
import type { OldNode, OldSpec } from './shapes.ts';

export type SomeRecords = Partial<Pick<RunRecords, 'workflow' | 'input' | 'head'>> &
  Omit<RunRecords, 'workflow' | 'input' | 'head'>;

/** What one record's conversion needs to know of the others. */
interface Run {
  /** Converted. */
  workflow?: Workflow;
  written: Map<string, NodeSpec>;
  input: Json;
  head?: RunHead;
  nodes: Map<string, OldNode>;
  escalations: Map<string, Escalation>;
  /** By their digests in format 1. */
  approvals: Map<string, Approval>;
  now: number;
}

/** Its keys keep their order, on which the name of its breaker depends. */
function convertSpec(spec: OldSpec | NodeSpec): NodeSpec {
  return { ...spec, approve: spec.approve ? {} : undefined };
}

function convertChange<T extends GraphChange>(change: T): T {
  return { ...change, before: change.before.map(convertSpec), after: change.after.map(convertSpec) };
}

/** Format 1 filled in the fallback chain as reviewers, which would now read as leave to show them any node's data. */
function convertWorkflow({ nodes, policy, ...workflow }: Workflow): Workflow {
  const reviewers = policy.reviewers.join() === policy.fallback.join() ? [] : policy.reviewers;
  return { ...workflow, nodes: nodes.map(convertSpec), policy: { ...policy, reviewers } };
}

/** What the same failure would be known by today. */
function fingerprintOf(run: Run, nodeId: string, old: Failure): string {
  const needs = run.written.get(nodeId)?.needs.map((id) => run.nodes.get(id)?.output ?? null) ?? [];
  const failure = asReportedToday(old);
  const way = wayOf(failure, [run.input, needs]);
  return failureFingerprint(run.workflow?.name ?? '', nodeId, { ...failure, way });
}

function convertEscalation(run: Run, old: Escalation): Escalation {
  const { nodeId, failure, approval, resolution } = old;
  const escalation = { ...old, approval: approval && convertApproval(approval) };
  escalation.recommendations = old.recommendations.map(({ repair, ...rest }) => ({
    ...rest,
    repair: repair && { ...repair, changes: repair.changes.map(convertChange) },
  }));
  if (old.status === 'OPEN' && approval) escalation.actions = [...old.actions, 'REJECT'];
  // A fix is found by its fingerprint, and takes that from its escalation.
  if (old.status === 'OPEN' && failure) escalation.fingerprint = fingerprintOf(run, nodeId, failure);
  if (resolution?.fix && failure) {
    const written = run.written.get(nodeId);
    const known = { fingerprint: fingerprintOf(run, nodeId, failure), definition: written && versionOf(written) };
    escalation.resolution = { ...resolution, fix: { ...resolution.fix, ...known } };
  }
  return escalation;
}

function convertEffect({ job, output, ...effect }: Effect): Effect {
  return {
    ...effect,
    job: job && { ...job, node: convertSpec(job.node), needs: verbatim(job.needs), parts: verbatim(job.parts) },
    output: verbatim(output),
  };
}

function convertAttempt({ workflow }: Run, attempt: Attempt): Attempt {
  const { usage, model } = attempt;
  const isPriced = workflow?.policy.models.some(({ id, usdPerMillion }) => id === model && usdPerMillion);
  return usage?.usd === 0 && !isPriced ? { ...attempt, usage: { ...usage, unpriced: true } } : attempt;
}

function convertNode(run: Run, old: OldNode): Instance {
  const { status, flight, next, retryAt, knockOnOf, approved, reused, readInput, usd, doubters, ...same } = old;
  const { id, method } = old.spec;
  const escalation = run.escalations.get(old.escalationId ?? '');
  const phase = phaseOf(old, { escalation, isAborted: run.head?.ending !== undefined, now: run.now });
  const approval = run.approvals.get(approved ?? '');
  const node: Instance = {
    ...same,
    spec: convertSpec(old.spec),
    origin: ownerIdOf(id) === id ? 'authored' : 'repair',
    phase,
    output: verbatim(old.output),
    candidate: verbatim(old.candidate),
    attempts: old.attempts.map((attempt) => convertAttempt(run, attempt)),
    effects: old.effects?.map(convertEffect),
    unwanted: flight?.stale ? commandOf(old) : undefined,
    grant: approval && { digest: convertApproval(approval).digest },
    compensated: status === 'COMPENSATED' || undefined,
  };
  if (node.output !== undefined) {
    node.bytes = Buffer.byteLength(stringifyJson(node.output));
    if (method.action.type === 'call' && !readInput) node.reads = { needs: run.written.get(id)?.needs };
  }
  if (reused || next === 'reuse') {
    node.kept = node.compared = true;
    node.prior = { name: id, standsIn: isRepeatable(method) ? undefined : run.head?.replayOf };
  }
  if (old.climb) {
    node.climb = { ...old.climb, isCurrent: status !== 'PENDING' || next === 'climb' || undefined };
    node.billedTo = old.climb.open.at(-1)?.id;
  }
  return node;
}

function isDegraded(run: Run, { spec, phase }: Instance): boolean {
  if (spec.role || phase.type !== 'Done') return phase.type === 'Skipped';
  return spec.addedNeeds?.some((id) => run.nodes.get(id)?.spec.role?.type === 'draft') ?? false;
}

function convertHead(run: Run, head: RunHead, nodes: Instance[]): RunHead {
  const hasEnded = head.ending && isFinished(head.status);
  return {
    ...head,
    output: verbatim(head.output),
    unpriced: nodes.some(({ attempts }) => attempts.some(({ usage }) => usage?.unpriced)) || undefined,
    degraded: nodes.some((node) => isDegraded(run, node)) || undefined,
    standing: hasEnded
      ? nodes.filter((node) => standingEffects(node).length > 0).map(({ spec }) => spec.id)
      : undefined,
  };
}

/** `old` has the types of today's records, as it was read by the same code. */
export function convertRecords(old: SomeRecords, now: number): SomeRecords {
  const workflow = old.workflow && convertWorkflow(old.workflow);
  const oldNodes = old.nodes as unknown as OldNode[];
  const run: Run = {
    workflow,
    written: new Map(workflow?.nodes.map((spec) => [spec.id, spec])),
    input: old.input ?? null,
    head: old.head,
    nodes: new Map(oldNodes.map((node) => [node.spec.id, node])),
    escalations: new Map(old.escalations.map((escalation) => [escalation.id, escalation])),
    approvals: new Map(old.escalations.flatMap(({ approval }) => (approval ? [[approval.digest, approval]] : []))),
    now,
  };
  const nodes = oldNodes.map((node) => convertNode(run, node));
  return {
    workflow,
    input: verbatim(old.input),
    head: old.head && convertHead(run, old.head, nodes),
    nodes,
    mutations: old.mutations.map(convertChange),
    escalations: old.escalations.map((escalation) => convertEscalation(run, escalation)),
    deadLetters: old.deadLetters,
    warnings: old.warnings,
  };
}
