// Infers a missing input from the words of a refusal, for a step that sends all its needs and so names none.
import { fileOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { jobOf } from '../../core/job.ts';
import type { Failure } from '../../model/failure.ts';
import { localNameOf } from '../../model/ids.ts';
import { causeLineOf } from '../../model/words.ts';
import { namedIn } from './complaint.ts';
import { argumentTemplatesOf, pathsReadBy, type Reader } from './reads.ts';
import { isRefusal } from './refusal.ts';

const ABSENCE = /\b(required|missing|lacks)\b/i;

/** The nodes beside it, and what the workflow's skills could supply. */
function suppliersFor({ state }: Reader, { spec, parent }: Instance): string[] {
  const beside = [...state.nodes.values()].filter((other) => other.parent === parent && other.origin !== 'repair');
  const skills = fileOf(state, spec.id).skills.filter(({ name }) => name !== spec.method.skill);
  return [
    ...beside.map((other) => localNameOf(other.spec.id)),
    ...skills.flatMap(({ name, topics }) => [name, ...topics]),
  ];
}

/** The failure as that of a step which is `blockedOn` something, if its request held all its needs and was refused for lack of that. */
export function withLack(reader: Reader, node: Instance, failure: Failure): Failure {
  const { spec } = node;
  if (node.origin === 'repair' || failure.blame || !isRefusal(node, failure)) return failure;
  const read = pathsReadBy(reader.render, [spec.method.action, argumentTemplatesOf(spec)]);
  if (!read.some((path) => String(path) === 'needs') || !ABSENCE.test(causeLineOf(failure.message))) return failure;
  const { needs } = jobOf(reader.state, node);
  const blockedOn = namedIn(failure.message, suppliersFor(reader, node)).find(
    (name) => !Object.hasOwn(needs, name) && name !== localNameOf(spec.id),
  );
  return blockedOn === undefined ? failure : { ...failure, kind: 'BLOCKED', blockedOn };
}
