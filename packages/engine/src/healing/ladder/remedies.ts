import { isRejection } from '../../model/failure.ts';
import type { Climb } from '../../model/records/climb.ts';
import type { Level, Strategy } from '../../model/records/mutation.ts';
import type { Repair } from '../../model/records/repair.ts';
import { named } from '../../model/words.ts';
import { mustOutwait } from '../escalations/parking.ts';
import { answeringParts } from '../mutations/apply.ts';
import { GraphEdit, skillNamed } from '../mutations/graph-edit.ts';
import { inPlace } from '../mutations/log.ts';
import { authorOf } from './models.ts';
import type { Situation } from './situation.ts';

// The repairs that more than one level draws on.

const REMINDERS = 5;

type Terms = Omit<Repair, 'changes' | 'summary' | 'expectedCost'> & Partial<Repair>;

export function repairOf({ changes }: GraphEdit, terms: Terms): Repair {
  return { changes, summary: changes.map(({ summary }) => summary).join(' '), expectedCost: 1, ...terms };
}

/** What the node should be told of its last answer. A tool may report one fault at a time, so its earlier words count too. */
export function feedbackOf({ failure, verdicts = [], suspicions = [] }: Climb): string | undefined {
  if (!isRejection(failure)) return undefined;
  const reasons = verdicts.filter(({ correct }) => !correct).map(({ reason }) => reason);
  const earlier = [...new Set(suspicions.map(({ complaint }) => complaint))].filter((one) => one !== failure.message);
  const reminders = earlier
    .slice(-REMINDERS)
    .map((one) => `\nThis was said of an earlier answer, and still holds: ${one}`);
  return [failure.message, ...reasons, ...reminders].join('\n');
}

export function loopBack({ node }: Pick<Situation, 'node'>, summary: string, terms: Terms): Repair {
  return { changes: [inPlace('LOOP_BACK', node, summary)], summary, expectedCost: 1, ...terms };
}

export function* alternatives(
  { state, node, climb }: Situation,
  level: Level,
  strategy: Strategy,
  expectedCost = 1,
): Generator<Repair> {
  const { id, method, parts } = node.spec;
  for (const name of parts ? [] : (node.spec.alternatives ?? [])) {
    const skill = skillNamed(state, id, name);
    if (!skill || name === method.skill) continue;
    const edit = new GraphEdit(state);
    edit.replace(
      id,
      { ...edit.employ(skill, node.spec), restatement: undefined },
      `Replaced ${named(id)} with the skill ${named(name)}.`,
    );
    const patch = [{ type: 'REPLACE_NODE' as const, id, skill: name }];
    yield repairOf(edit, { level, strategy, expectedCost, key: `skill:${name}`, feedback: feedbackOf(climb), patch });
  }
}

/** Puts that model at the head of an LLM node's chain, or of its parts', and leaves out the one that failed. */
export function* switchModel(situation: Situation, model: string | undefined, terms: Terms): Generator<Repair> {
  const { state, node, climb } = situation;
  const { id } = node.spec;
  const parts = answeringParts(state, node);
  const { method } = (parts[0] ?? node).spec;
  const { action } = method;
  if (model === undefined || action.type === 'joint' || !('models' in action)) return;
  const author = authorOf(state, node)?.id ?? '';
  const models = [model, ...action.models.filter((other) => other !== model && other !== author)];
  const edit = new GraphEdit(state);
  for (const { spec } of parts.length > 0 ? parts : [node]) {
    const summary = `Moved ${named(spec.id)} from ${named(author)} to ${named(model)}.`;
    edit.replace(spec.id, { method: { ...method, action: { ...action, models } } }, summary);
  }
  yield repairOf(edit, {
    feedback: feedbackOf(climb),
    patch: [{ type: 'REPLACE_NODE', id, llm: { models } }],
    ...terms,
  });
}

export function* drop(
  { state, node }: Pick<Situation, 'state' | 'node'>,
  level: Level,
  strategy: Strategy,
): Generator<Repair> {
  const { id, optional } = node.spec;
  if (!optional || (level < 5 && mustOutwait(state, node))) return;
  yield repairOf(new GraphEdit(state).drop(id), {
    level,
    strategy,
    expectedCost: 0,
    patch: [{ type: 'REMOVE_NODE', id }],
  });
}
