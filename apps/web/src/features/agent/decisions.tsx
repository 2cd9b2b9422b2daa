import { UserRound } from 'lucide-react';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { href } from '../../lib/url.ts';
import { buttonClass } from '../../ui/button.tsx';
import { Link } from '../../ui/link.tsx';
import { Notice } from '../../ui/notice.tsx';
import { ESCALATION_LOOKS } from '../../words/looks.ts';
import { EscalationSummary } from '../inbox/escalation-summary.tsx';
import { OutcomeFragment, outcomeOf } from '../inbox/outcome.ts';

export const ConversationRunFragment = graphql(
  `fragment ConversationRun on Run { id finishedAt standing escalations { ...Outcome id incidentId nodeId summary note } }`,
  [OutcomeFragment],
);

/** What a conversation shows of its run. */
export type ConversationRun = ResultOf<typeof ConversationRunFragment>;

/** What people have decided about a turn or a call, and what they are still asked. */
export function Decisions({ run, nodeId }: { run: ConversationRun; nodeId: string }): ReactNode {
  // There the open question is the page itself.
  const isInbox = usePathname().startsWith('/inbox');
  return run.escalations
    .filter((escalation) => escalation.nodeId === nodeId)
    .map((escalation) => {
      const { id, incidentId, kind, status, summary, note } = escalation;
      if (status !== 'OPEN')
        return (
          <p key={id} className="wrap-anywhere flex gap-1.5 text-muted text-xs">
            <UserRound className="mt-0.5" />
            {outcomeOf(escalation)}
            {note && `: ${note}`}
          </p>
        );
      if (isInbox) return null;
      const link = (
        <Link href={href('/inbox/', { incident: incidentId, escalation: id })} className={buttonClass()}>
          Review
        </Link>
      );
      return (
        <Notice key={id} tone="warn" icon={ESCALATION_LOOKS[kind].icon} action={link}>
          <span className="line-clamp-3">
            <EscalationSummary kind={kind} summary={summary} />
          </span>
        </Notice>
      );
    });
}
