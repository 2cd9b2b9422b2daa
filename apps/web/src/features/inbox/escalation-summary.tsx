import type { ReactNode } from 'react';
import type { Enum } from '../../api/graphql.ts';
import { Sentence } from '../../ui/sentence.tsx';

/** A question is the run's own text, in which a backtick is no markup. */
export function EscalationSummary({ kind, summary }: { kind: Enum<'EscalationKind'>; summary: string }): ReactNode {
  return kind === 'QUESTION' ? summary : <Sentence text={summary} />;
}
