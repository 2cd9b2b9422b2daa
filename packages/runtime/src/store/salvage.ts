import type { Instance, RunHead, RunRecords, RunStatus, Workflow } from '@reweave/engine';
import type { Checkpoint } from './checkpoint.ts';
import type { Run } from './generated/sqlite/browser.ts';

/** Where the definition is lost. With no directory there is nowhere to run an undo, so each is dead-lettered. */
function lostWorkflow(name: string): Workflow {
  const retry = { delayMs: 0, maxDelayMs: 0, maxWaitMs: 0 };
  return {
    name,
    directory: '/nonexistent',
    budget: {},
    concurrency: 1,
    repair: 'off',
    onCrash: 'abort',
    escalation: { timeoutMs: 0, onTimeout: 'fail' },
    skills: [],
    nodes: [],
    policy: { models: [], fallback: [], reviewers: [], planner: [], retry, maxNodes: 0 },
  };
}

function lostHead({ id, status, startedAt, finishedAt, costUsd, tokens }: Run, nodes: Instance[]): RunHead {
  return {
    id,
    status: status as RunStatus,
    startedAt,
    finishedAt: finishedAt ?? undefined,
    budget: {},
    spent: { usd: costUsd, tokens },
    spentOnRepairs: { usd: 0, tokens: 0 },
    pausedMs: 0,
    graphVersion: 0,
    effectCount: nodes.flatMap((node) => node.effects ?? []).reduce((most, { order }) => Math.max(most, order), 0),
  };
}

function withoutLostNeeds(nodes: Instance[]): Instance[] {
  const ids = new Set(nodes.map(({ spec }) => spec.id));
  return nodes.map((node) => ({ ...node, spec: { ...node.spec, needs: node.spec.needs.filter((id) => ids.has(id)) } }));
}

/**
 * A run's sound rows, with what the sound start of its log says in place of the others.
 * A damaged row is never used: an undo must not run on an edited result.
 */
export function salvage(checkpoint: Checkpoint, earlier?: RunRecords): RunRecords {
  const { run, lists } = checkpoint;
  const byId = new Map([...(earlier?.nodes ?? []), ...lists.nodes].map((node) => [node.spec.id, node]));
  const nodes = withoutLostNeeds([...byId.values()].sort((a, b) => a.position - b.position));
  const merged = <T extends { id: string }>(old: T[] = [], sound: T[]): T[] => [
    ...new Map([...old, ...sound].map((record) => [record.id, record])).values(),
  ];
  return {
    workflow: checkpoint.workflow ?? earlier?.workflow ?? lostWorkflow(run.workflow),
    input: checkpoint.workflow ? (checkpoint.input ?? null) : (earlier?.input ?? null),
    head: checkpoint.head ?? lostHead(run, nodes),
    nodes,
    mutations: merged(earlier?.mutations, lists.mutations),
    escalations: merged(earlier?.escalations, lists.escalations).filter(({ nodeId }) => byId.has(nodeId)),
    deadLetters: merged(earlier?.deadLetters, lists.deadLetters),
    warnings: merged(earlier?.warnings, lists.warnings),
  };
}
