import { graphql, type ResultOf } from '../../api/graphql.ts';
import { decisionWords } from '../../words/labels.ts';

export const OutcomeFragment = graphql(`fragment Outcome on Escalation { kind status resolvedBy resolvedWith }`);

/** How an escalation that is no longer open was closed, and by whom. */
export function outcomeOf({ kind, status, resolvedBy, resolvedWith }: ResultOf<typeof OutcomeFragment>): string {
  if (status === 'EXPIRED') return 'Expired with no decision';
  if (resolvedBy === 'reweave') return 'Closed by itself';
  return `${resolvedWith ? decisionWords(resolvedWith, kind).done : 'Closed'} by ${resolvedBy}`;
}
