// The case that a real run amounts to: its input, what the world answered, and how it ended.
import {
  type Action,
  definitionIdOf,
  definitionOf,
  type Failure,
  hasChildren,
  type Instance,
  isAgent,
  isJsonObject,
  isPerformed,
  type Json,
  type JsonObject,
  lineOf,
  ReweaveError,
  type RunState,
} from '@reweave/engine';
import { withoutAbsent } from '../../values/json-values.ts';
import { shown } from '../../values/references.ts';
import { writes } from '../writes.ts';
import { skippedIn } from './expectations.ts';

const isLocal = ({ type }: Action): boolean => type === 'run' || type === 'call' || type === 'file';

/** A test runs a local step that writes nothing, unless a model, a repair or a person had a hand in its result. */
function needsMock(state: RunState, node: Instance): boolean {
  const { action } = definitionOf(state, node.spec.id).written.method;
  if (isAgent(node) || action.type === 'wait' || action.type === 'ask') return true;
  if (hasChildren(action)) return false;
  if (writes(state, node)) return true;
  const wasHelped =
    node.climb !== undefined || node.attempts.some(({ model, purpose }) => model && purpose === 'ACTION');
  return isPerformed(action) && (!isLocal(action) || wasHelped);
}

function failureMock({ kind, message, status, blockedOn, blame, topic }: Failure): Json {
  return { failure: withoutAbsent({ kind, message, status, blockedOn, blame, topic }) as JsonObject };
}

function mockOf({ phase, output, candidate, climb, origin }: Instance): Json | undefined {
  if (phase.type !== 'Done') {
    if (!climb) return undefined;
    return { tries: [candidate === undefined ? failureMock(climb.failure) : { output: candidate }] };
  }
  const [only, ...more] = isJsonObject(output) ? Object.keys(output) : [];
  const wouldBeMisread = more.length === 0 && (only === 'tries' || only === 'failure');
  return wouldBeMisread && origin !== 'repair' ? { tries: [{ output: output ?? null }] } : (output ?? null);
}

function checkMockOf({ spec, phase, scores, candidate, climb }: Instance): Json | undefined {
  if (!spec.check || isLocal(spec.check)) return undefined;
  if (phase.type === 'Done') return withoutAbsent({ pass: true, scores }) as JsonObject;
  return candidate === undefined ? undefined : { pass: false, message: climb?.failure.message ?? '' };
}

export function caseOfRun(state: RunState): JsonObject {
  const { head, input, nodes } = state;
  if (!['COMPLETED', 'FAILED', 'CANCELLED', 'PAUSED', 'WAITING'].includes(head.status))
    throw new ReweaveError('CONFLICT', `Run ${head.id} is still going. Write its case once it has ended, or waits.`);
  const own = [...nodes.values()].filter(
    (node) => !node.removed && node.origin !== 'repair' && ![...lineOf(state, node.spec.id)].slice(1).some(isAgent),
  );
  const byId = (chosen: Instance[], mockFor: (node: Instance) => Json | undefined): JsonObject | undefined => {
    const entries = chosen.map((node) => [node.spec.id, mockFor(node)]).filter(([, mock]) => mock !== undefined);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  const mocked = own.filter((node) => needsMock(state, node));
  const isOwn = new Set(own.map(({ spec }) => spec.id));
  const skipped = skippedIn(state).filter((id) => isOwn.has(id) && id === definitionIdOf(id));
  // No person is there in a test to abort a run, so one that was aborted stops where it asked.
  const wasStopped = head.status === 'FAILED' || head.status === 'CANCELLED';
  const hasAsked = own.some(({ climb, phase }) => climb && phase.type !== 'Done' && phase.type !== 'Skipped');
  const expect = withoutAbsent({
    status: wasStopped && hasAsked && state.escalations.size > 0 ? 'PAUSED' : head.status,
    skipped: skipped.length > 0 ? skipped : undefined,
    output: head.status === 'COMPLETED' ? (head.output ?? null) : undefined,
  });
  const name = head.title ?? `as run ${head.id}`;
  const written = { name, input, mock: byId(mocked, mockOf), checks: byId(own, checkMockOf), expect };
  return shown(withoutAbsent(written)) as JsonObject;
}
