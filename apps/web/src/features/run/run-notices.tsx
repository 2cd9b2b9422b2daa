import type { ReactNode } from 'react';
import { plural } from '../../lib/format.ts';
import { href } from '../../lib/url.ts';
import { buttonClass } from '../../ui/button.tsx';
import { Link } from '../../ui/link.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Countdown } from '../../ui/time.tsx';
import { ESCALATION_LOOKS, NODE_LOOKS, RUN_LOOKS } from '../../words/looks.ts';
import { RetryNow } from './node-actions.tsx';
import type { Run } from './use-run.ts';

/** What keeps the run from going on, or why it ended badly. */
export function RunNotices({ run }: { run: Run }): ReactNode {
  const [escalation, ...others] = run.escalations.filter(({ status }) => status === 'OPEN');
  const retrying = run.nodes.find(({ status, retryAt }) => status === 'RETRYING' && retryAt);
  return (
    <>
      {run.failureReason && (
        <Notice
          {...RUN_LOOKS[run.status]}
          action={
            run.status === 'FAILED' && (
              <Link href={href('/dead-letters/', { run: run.id })} className={buttonClass()}>
                See its dead letter
              </Link>
            )
          }
        >
          <span className="line-clamp-3">
            <Sentence text={run.failureReason} />
          </span>
        </Notice>
      )}
      {escalation && (
        <Notice
          tone="warn"
          icon={ESCALATION_LOOKS[escalation.kind].icon}
          action={
            <Link
              href={href('/inbox/', { incident: escalation.incidentId, escalation: escalation.id })}
              className={buttonClass('primary')}
            >
              Open in the inbox
            </Link>
          }
        >
          <span className="line-clamp-3">
            <Sentence text={escalation.summary} />
          </span>
          {others.length > 0 && <span className="text-muted">And {plural(others.length, 'more escalation')}.</span>}
        </Notice>
      )}
      {retrying?.retryAt && (
        <Notice {...NODE_LOOKS.RETRYING} action={<RetryNow runId={run.id} nodeId={retrying.id} />}>
          <Code>{retrying.id}</Code> failed, and tries again <Countdown to={retrying.retryAt} />.
        </Notice>
      )}
    </>
  );
}
