import { type Enum, graphql, type ResultOf } from '../../api/graphql.ts';
import { decisionWords } from '../../words/labels.ts';

export const OutcomeFragment = graphql(`fragment Outcome on Escalation { kind ofRun status resolvedBy resolvedWith }`);

type Outcome = ResultOf<typeof OutcomeFragment>;

/** One that holds a whole run, after a restore, gives two actions a meaning of their own. */
export function wordsFor({ kind, ofRun }: Outcome, action: Enum<'ResolutionAction'>): { verb: string; done: string } {
  if (ofRun && action === 'APPROVE') return { verb: 'Go on', done: 'Let go on' };
  if (ofRun && action === 'SKIP') return { verb: 'End run', done: 'Ended with nothing undone' };
  return decisionWords(action, kind);
}

/** How an escalation that is no longer open was closed, and by whom. */
export function outcomeOf(outcome: Outcome): string {
  const { status, resolvedBy, resolvedWith } = outcome;
  if (status === 'EXPIRED') return 'Nobody decided before its deadline';
  if (resolvedBy === 'reweave') return 'Closed by itself';
  return `${resolvedWith ? wordsFor(outcome, resolvedWith).done : 'Closed'} by ${resolvedBy}`;
}
