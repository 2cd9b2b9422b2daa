import type { NodeSpec, Workflow } from '../graph/workflow.ts';
import { stringifyJson } from '../json.ts';
import { withHelpers } from '../mutations/apply.ts';
import { standing } from '../saga/effect.ts';
import type { Job } from './commands.ts';
import { jobOf } from './job.ts';
import { isDone, nodeOf } from './run-index.ts';
import type { NodeState, Prior, RunState } from './state.ts';

/** What a node of a finished run leaves to a replay. The runtime renders the jobs, to tell whether the work is the same. */
export interface Legacy {
  prior: Prior;
  /** The work as its author wrote it, on the inputs that it had. Absent if `prior` is complete as it is. */
  job?: Job;
  /** What repairs ran in its place or beside it. The result holds only while these are the same work too. */
  repairs: Job[];
  /** The nodes as written that repairs gave it, or a draft of. The result holds only while theirs do. */
  producers: string[];
}

const isSame = (a: unknown, b: unknown): boolean => stringifyJson(a) === stringifyJson(b);

/** The node of the run that this one continues: its namesake, or else one that has left the file and did the same. */
function predecessorOf(state: RunState, spec: NodeSpec, departed: Set<NodeSpec>): NodeSpec | undefined {
  const namesake = state.index.authored.get(spec.id);
  if (namesake) return namesake;
  const renamed = [...departed].find(({ method }) => isSame(method.action, spec.method.action));
  if (renamed) departed.delete(renamed);
  return renamed;
}

/** An output that has been blamed or flagged is its node's candidate too, until someone upholds it. */
function hasSoundResult(state: RunState, node: NodeState): boolean {
  const wasUndone = ({ status }: NodeState): boolean => status === 'COMPENSATED';
  return (
    node.status === 'COMPLETED' && node.candidate === undefined && !withHelpers(state, [node.spec.id]).some(wasUndone)
  );
}

function legacyOf(state: RunState, written: NodeSpec, spec: NodeSpec): Legacy | undefined {
  const node = nodeOf(state, written.id);
  const none = { repairs: [], producers: [] };
  const hasWorked = node.tries > 0 || node.output !== undefined;
  if (!hasWorked) return node.prior && { prior: { ...node.prior, nodeId: spec.id }, ...none };

  const crew = withHelpers(state, [written.id]);
  const stands = crew.flatMap(standing).some(({ status }) => status === 'DONE' || status === 'STUCK');
  const prior: Prior = { nodeId: spec.id, standsIn: stands ? state.head.id : node.prior?.standsIn };
  if (!written.needs.every((id) => isDone(state.nodes.get(id)))) return { prior, ...none };

  const isAsWritten = isSame(node.spec.method, written.method);
  const job = jobOf(state, { ...node, spec: written, feedback: undefined, rejected: undefined });
  prior.reads = isAsWritten ? node.reads : undefined;
  if (!hasSoundResult(state, node)) {
    const key = { runId: node.keyRunId ?? state.head.id, generation: node.generation };
    const hasFailed = node.output === undefined && isAsWritten && written.id === spec.id;
    return { prior: { ...prior, key: hasFailed ? key : undefined }, job, ...none };
  }
  Object.assign(prior, {
    output: node.output,
    scores: node.scores,
    recheck: !isSame([written.check, written.minScores], [spec.check, spec.minScores]),
    degraded: [...state.warnings.values()].some(({ kind, nodeId }) => kind === 'DEGRADED' && nodeId === written.id),
  });
  const isOtherSkill = ({ spec: { method } }: NodeState): boolean =>
    method.skill !== undefined && method.skill !== written.method.skill;
  const given = crew.flatMap(({ spec }) => [
    ...(spec.addedNeeds ?? []),
    ...(spec.role?.type === 'draft' ? [spec.standsFor ?? ''] : []),
  ]);
  return {
    prior,
    job,
    repairs: crew.filter(isOtherSkill).map((member) => jobOf(state, member)),
    producers: given.filter((id) => id !== written.id && state.index.authored.has(id)),
  };
}

/** What each node of this definition inherits from the run, by its id. */
export function legaciesOf(state: RunState, workflow: Workflow): Map<string, Legacy> {
  const ids = new Set(workflow.nodes.map(({ id }) => id));
  const departed = new Set(state.workflow.nodes.filter(({ id }) => !ids.has(id)));
  return new Map(
    workflow.nodes.flatMap((spec) => {
      const written = predecessorOf(state, spec, departed);
      const legacy = written && legacyOf(state, written, spec);
      return legacy ? [[spec.id, legacy]] : [];
    }),
  );
}
