import { lastAction } from '../../core/attempts.ts';
import { fileOf, nodeNamed } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import { isTooBig } from '../../model/failure.ts';
import { isSafeToTry } from '../../model/method.ts';
import { named } from '../../model/words.ts';
import type { NodeSpec, Skill } from '../../model/workflow.ts';
import { GraphEdit } from '../mutations/graph-edit.ts';
import { canHalve, cutsOf, halve } from '../mutations/split.ts';
import { repairOf } from './remedies.ts';
import type { Offers, Situation } from './situation.ts';

const MAX_CUTS = 16;
const MAX_CUTS_ON_WEAK_EVIDENCE = 5;

/** A time-out says little about size. Nor does an answer that outgrew its prompt: the model may ramble whatever it is given. */
function showsSize({ node, climb: { failure } }: Situation): boolean {
  const { inputTokens = 0, outputTokens = 0 } = lastAction(node)?.usage ?? {};
  return isTooBig(failure) && !(failure.kind === 'TRUNCATED_OUTPUT' && inputTokens < outputTokens);
}

export function canSplit(situation: Situation): boolean {
  const { node, climb } = situation;
  const { failure, diagnosis, tried } = climb;
  if (diagnosis.signature !== 'GRANULARITY_MISMATCH' || !canHalve(node.spec) || tried.includes('split')) return false;
  return (
    (failure.splitSize ?? 2) > 1 &&
    cutsOf(node.spec).length < (showsSize(situation) ? MAX_CUTS : MAX_CUTS_ON_WEAK_EVIDENCE)
  );
}

/** The skills that go by one of these names, or list one among their topics. */
export function skillsFor(state: RunState, { spec }: Instance, subjects: (string | undefined)[]): Skill[] {
  const wanted = new Set(subjects.map((subject) => subject?.trim().toLowerCase()));
  return fileOf(state, spec.id).skills.filter(({ name, topics }) =>
    [name, ...topics].some((topic) => wanted.has(topic.toLowerCase())),
  );
}

/** Adds a node that runs the skill on the owner's inputs, and hands its output to the owner. */
export function addHelper(
  state: RunState,
  owner: NodeSpec,
  skill: Skill,
  fields: Partial<NodeSpec>,
  purpose: string,
): GraphEdit {
  const edit = new GraphEdit(state);
  const id = edit.freeId(owner.id, skill.name);
  const needs = owner.needs.filter((need) => !owner.parts?.includes(need));
  const helper = { id, needs, with: owner.with, env: owner.env, ...edit.employ(skill, owner), ...fields };
  return edit.add(helper, `Added ${named(id)} ${purpose}.`).connect(id, owner.id);
}

/** Level 2 mends the structure around the node: a missing edge, a missing node, or too much work in one. */
export function* mendStructure(situation: Situation): Offers {
  const { state, node, climb } = situation;
  const { id } = node.spec;
  const { blockedOn, topic } = climb.failure;
  const { signature, decomposition } = climb.diagnosis;

  if (signature === 'GRANULARITY_MISMATCH') {
    if (canSplit(situation)) {
      const patch = [{ type: 'SPLIT_PARALLEL' as const, id }];
      yield repairOf(halve(new GraphEdit(state), id), {
        level: 2,
        strategy: 'SPLIT',
        key: 'split',
        expectedCost: 1.5,
        patch,
      });
    }
    return node.spec.split
      ? 'It is too big, and cannot be split any further.'
      : 'It is too big, and declares no `split`.';
  }
  if (decomposition === 'TOPOLOGY') return `An edge from ${named(blockedOn ?? '')} would close a cycle.`;
  if (decomposition === 'META') return 'Every approach fails in another way, which no edge or node would mend.';
  if (blockedOn === undefined) {
    return signature
      ? 'Its inputs lack what its templates ask for.'
      : 'The structure is sound: it lacks no input and is not too big.';
  }
  const from = nodeNamed(state, node, blockedOn)?.spec.id;
  if (decomposition === 'EDGE' && from) {
    const patch = [{ type: 'ADD_EDGE' as const, from: blockedOn, to: id }];
    yield repairOf(new GraphEdit(state).connect(from, id), {
      level: 2,
      strategy: 'MISSING_EDGE',
      key: `edge:${blockedOn}`,
      patch,
    });
  } else if (!from) {
    for (const skill of skillsFor(state, node, [blockedOn, topic]).filter(({ method }) => isSafeToTry(method))) {
      const fields = { role: { type: 'filler', of: id }, standsFor: blockedOn } as const;
      const edit = addHelper(state, node.spec, skill, fields, `to supply ${named(blockedOn)}`);
      yield repairOf(edit, { level: 2, strategy: 'FILL_GAP', key: `filler:${skill.name}`, expectedCost: 2 });
    }
  }
  return `No node or skill can give it the ${named(blockedOn)} that it asks for.`;
}
