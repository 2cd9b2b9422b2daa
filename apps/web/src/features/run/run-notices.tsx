import type { ReactNode } from 'react';
import { listNames, plural } from '../../lib/format.ts';
import { href, runHref } from '../../lib/url.ts';
import { buttonClass } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Link } from '../../ui/link.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Countdown } from '../../ui/time.tsx';
import { DEGRADED, ESCALATION_LOOKS, NODE_LOOKS, RUN_LOOKS, STALLED } from '../../words/looks.ts';
import { EscalationSummary } from '../inbox/escalation-summary.tsx';
import { isRoutine, WaitsFor } from '../runs/wait.tsx';
import { LimitNotice } from './limit-notice.tsx';
import { RetryNow } from './node-actions.tsx';
import { SideEffects } from './side-effects.tsx';
import type { Run } from './use-run.ts';

const MOST_WAITS = 2;

/** What keeps the run from going on, or why it ended badly. */
export function RunNotices({ run }: { run: Run }): ReactNode {
  const [escalation, ...others] = run.escalations.filter(({ status }) => status === 'OPEN');
  const [loss, ...otherLosses] = run.degraded ? run.warnings.filter(({ kind }) => kind === 'DEGRADED') : [];
  const retrying = run.waitsFor.find(({ kind }) => kind === 'RETRY');
  const waits = run.waitsFor.filter(isRoutine);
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
      {run.standing.length > 0 && <StillStanding run={run} />}
      {loss && (
        <Notice {...DEGRADED}>
          <span className="line-clamp-3">
            <Sentence text={loss.message} />
          </span>
          {otherLosses.length > 0 && <span className="text-muted">And {otherLosses.length} more.</span>}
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
            <EscalationSummary {...escalation} />
          </span>
          {others.length > 0 && <span className="text-muted">And {plural(others.length, 'more escalation')}.</span>}
        </Notice>
      )}
      {retrying?.until && (
        <Notice {...NODE_LOOKS.RETRYING} action={<RetryNow runId={run.id} nodeId={retrying.nodeId} />}>
          <Code>{retrying.nodeId}</Code> failed, and tries again <Countdown to={retrying.until} />.
        </Notice>
      )}
      {run.awaitsProgram && (
        <Notice {...STALLED}>
          Its steps are functions of a program, which has not taken it up. It goes on once a program that lists{' '}
          <Code>{run.workflow}</Code> in its <Code>workflows</Code> is running.
        </Notice>
      )}
      {run.awaitsTurn && <LimitNotice runId={run.id} />}
      {waits.length > 0 && (
        <Notice {...RUN_LOOKS.WAITING}>
          {waits.slice(0, MOST_WAITS).map((wait) => (
            <p key={wait.nodeId} className="wrap-anywhere">
              <Link href={runHref(run.id, wait.nodeId)} className="link">
                <Code>{wait.nodeId}</Code>
              </Link>{' '}
              <WaitsFor wait={wait} />.
            </p>
          ))}
          {waits.length > MOST_WAITS && <span className="text-muted">Other nodes wait too.</span>}
        </Notice>
      )}
    </>
  );
}

function StillStanding({ run: { id, standing } }: { run: Run }): ReactNode {
  const dialog = (close: () => void): ReactNode => (
    <Dialog title="Side effects" description="What this run did, and what became of it." onClose={close}>
      <div className="p-5">
        <SideEffects runId={id} />
      </div>
    </Dialog>
  );
  return (
    <Notice {...NODE_LOOKS.STANDING} action={<DialogButton dialog={dialog}>See why</DialogButton>}>
      <Sentence text={`What ${listNames(standing)} did still stands: it was not undone.`} />
    </Notice>
  );
}
