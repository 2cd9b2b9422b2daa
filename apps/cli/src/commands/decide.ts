import { type Json, ReweaveError } from '@reweave/engine';
import { type EscalationView, parseInput } from '@reweave/runtime';
import { actOnRun } from '../act-on-run.ts';
import { asTyped, parseChoice } from '../choices.ts';
import type { Invocation } from '../invocation.ts';
import type { DecisionInput } from '../library/runtime.ts';
import { openTarget, type TargetOptions } from '../target.ts';

/** Each JSON option, and the only action that reads it. */
const VALUES = { output: 'PROVIDE_OUTPUT', with: 'APPROVE', patch: 'APPLY_PATCH', budget: 'RAISE_BUDGET' } as const;

type ValueName = keyof typeof VALUES;
type DecideOptions = TargetOptions & Partial<Record<ValueName, string>> & { note?: string; remember?: boolean };
type Choice = Pick<DecisionInput, 'recommendationId'> & Required<Pick<DecisionInput, 'action'>>;

function choose(word: string, { id, status, resolvedBy, actions, recommendations }: EscalationView): Choice {
  if (status !== 'OPEN') {
    const how = status === 'EXPIRED' ? 'has expired' : `has been decided by ${resolvedBy}`;
    throw new ReweaveError('CONFLICT', `The escalation ${id} ${how}.`);
  }
  const recommendation = /^\d+$/.test(word) ? recommendations[Number(word) - 1] : undefined;
  if (recommendation) return { recommendationId: recommendation.id, action: recommendation.action };
  return { action: parseChoice(word, actions, 'action for this escalation') };
}

export async function decideCommand(invocation: Invocation<DecideOptions>): Promise<number> {
  const { args, options } = invocation;
  const [id, word] = args as [string, string];
  const target = await openTarget(options);
  const names = (Object.keys(VALUES) as ValueName[]).filter((name) => options[name] !== undefined);
  const values = names.map((name): [string, Json] => [
    name,
    parseInput(options[name] as string, `--${name}`, target.limits),
  ]);

  const { exitCode } = await actOnRun(target, invocation, async ({ escalations }) => {
    const escalation = await escalations.get(id);
    if (!escalation) throw new ReweaveError('NOT_FOUND', `There is no escalation ${id}. \`reweave inbox\` lists them.`);
    const { action, recommendationId } = choose(word, escalation);
    const unread = names.find((name) => VALUES[name] !== action);
    if (unread)
      throw new ReweaveError(
        'BAD_USER_INPUT',
        `--${unread} goes with ${asTyped(VALUES[unread])}, not ${asTyped(action)}.`,
      );
    const choice = recommendationId ? { recommendationId } : { action };
    await escalations.resolve(id, {
      ...choice,
      ...Object.fromEntries(values),
      note: options.note,
      remember: options.remember,
    });
    return escalation.runId;
  });
  return exitCode;
}
