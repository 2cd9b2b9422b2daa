import { ArrowLeft, CircleCheck, RefreshCw, SearchX, TimerOff, UserRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useClock } from '../../lib/clock.ts';
import { shortId } from '../../lib/format.ts';
import { runHref, useUrl } from '../../lib/url.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Facts, Section } from '../../ui/card.tsx';
import { Cost } from '../../ui/cost.tsx';
import { Link } from '../../ui/link.tsx';
import { Notice } from '../../ui/notice.tsx';
import { PageBody } from '../../ui/page.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Ago, Countdown } from '../../ui/time.tsx';
import { label } from '../../words/labels.ts';
import { ESCALATION_LOOKS } from '../../words/looks.ts';
import { agentOf, PlaceInAgent } from '../agent/place.tsx';
import { RecallOfIncident } from '../recall/recalls.tsx';
import { ForOperators, useViewer } from '../shell/viewer.tsx';
import { Background } from './background.tsx';
import { DecisionDetails } from './decision-details.tsx';
import { DecisionDialog } from './decisions/decision-dialog.tsx';
import type { DecisionChoice } from './decisions/decision-form.tsx';
import { EscalationSummary } from './escalation-summary.tsx';
import { Fields } from './fields.tsx';
import { outcomeOf } from './outcome.ts';
import { Recommendations } from './recommendations.tsx';
import { type Escalation, useEscalation } from './use-escalation.ts';

const Take = graphql(`mutation Take($id: ID!) { takeIncident(id: $id) { id } }`);
const Release = graphql(`mutation Release($id: ID!) { releaseIncident(id: $id) { id } }`);

export function EscalationDetail({
  incidentId,
  escalationId,
}: {
  incidentId?: string;
  escalationId?: string;
}): ReactNode {
  const query = useEscalation(incidentId, escalationId);
  // It holds the escalation as it was shown, so a decision never lands on another that has since taken its place.
  const [choice, setChoice] = useState<DecisionChoice>();
  return (
    <Loaded query={query}>
      {({ escalation }) => {
        if (!escalation)
          return (
            <Empty icon={SearchX} title="There is no such incident">
              Its runs may have passed the retention period.
            </Empty>
          );
        const open = escalation.status === 'OPEN';
        return (
          <PageBody>
            <article aria-label="Incident" className="mx-auto flex w-full max-w-4xl flex-col gap-6 md:px-2 md:pb-4">
              <Head escalation={escalation} />
              {escalation.kind === 'FLAGGED_OUTPUT' && <RecallOfIncident id={escalation.incident.id} />}
              {escalation.pendingAction !== null && (
                <Section
                  title={open ? 'The exact action that will run' : 'The action that was put to a person'}
                  note={
                    open &&
                    escalation.editable.length > 0 &&
                    `You can change ${escalation.editable.map(({ key }) => key).join(', ')} as you approve`
                  }
                >
                  <Fields value={escalation.pendingAction} />
                </Section>
              )}
              {open ? (
                <Recommendations
                  escalation={escalation}
                  onChoose={(chosen) => setChoice({ ...chosen, alone: Boolean(escalationId) })}
                />
              ) : (
                <DecisionDetails escalation={escalation} />
              )}
              <Background escalation={escalation} />
            </article>
            {choice && <DecisionDialog choice={choice} onClose={() => setChoice(undefined)} />}
          </PageBody>
        );
      }}
    </Loaded>
  );
}

function Head({ escalation }: { escalation: Escalation }): ReactNode {
  const url = useUrl();
  const { incident, status, note, resolvedAt } = escalation;
  const open = status === 'OPEN';
  return (
    <header className="flex flex-col gap-3">
      <div className="flex min-h-7 items-center gap-2">
        <Button
          variant="quiet"
          icon={ArrowLeft}
          aria-label="Back to the list"
          onClick={() => url.go({ incident: null, escalation: null })}
          className="-ml-2 lg:hidden"
        />
        <Badge {...ESCALATION_LOOKS[escalation.kind]} />
        <span className="grow text-muted text-xs">For: {label(escalation.audience)}</span>
        {open && <Assignee incident={incident} />}
      </div>
      <h2 className="wrap-anywhere whitespace-pre-line font-medium text-base tracking-tight">
        <EscalationSummary {...escalation} />
      </h2>
      {agentOf(escalation.node) && (
        <p className="wrap-anywhere -mt-1">
          <PlaceInAgent node={escalation.node} />.
        </p>
      )}
      {escalation.description && <p className="wrap-anywhere -mt-2 text-muted">{escalation.description}</p>}
      <Facts
        facts={{
          [open && incident.runCount > 1 ? 'This run' : 'Run']: (
            <Link href={runHref(escalation.runId, agentOf(escalation.node) ?? escalation.nodeId)} className="link">
              {escalation.run.caption} <span className="font-mono text-xs">{shortId(escalation.runId)}</span>
            </Link>
          ),
          Workflow: escalation.workflow,
          Node: escalation.nodeId && !escalation.summary.includes(escalation.nodeId) && (
            <Code>{escalation.nodeId}</Code>
          ),
          'Runs affected': open && incident.runCount > 1 && incident.runCount,
          Opened: <Ago at={escalation.openedAt} />,
          Deadline: open && escalation.deadlineAt && <Countdown to={escalation.deadlineAt} />,
          'Spent so far': (escalation.costUsd > 0 || !escalation.run.costKnown) && (
            <Cost usd={escalation.costUsd} known={escalation.run.costKnown} />
          ),
        }}
      />
      {!open && (
        <Notice
          role="status"
          tone={status === 'EXPIRED' ? 'warn' : 'good'}
          icon={status === 'EXPIRED' ? TimerOff : CircleCheck}
        >
          <span className="font-medium">{outcomeOf(escalation)}</span> {resolvedAt && <Ago at={resolvedAt} />}.
          {note && (
            <p>
              <Sentence text={note} />
            </p>
          )}
        </Notice>
      )}
      {open && escalation.parked && <Parked escalation={escalation} />}
    </header>
  );
}

function Parked({ escalation: { parkedOn, quietUntil } }: { escalation: Escalation }): ReactNode {
  const isQuiet = useClock((now) => quietUntil !== null && Date.parse(quietUntil) > now);
  const { seesAll } = useViewer();
  const awaited = parkedOn.some((id) => /^(provider|model):/.test(id)) ? 'provider' : 'service';
  return (
    <Notice tone="busy" icon={RefreshCw}>
      This needs no decision if the {awaited} comes back: it is being probed, and the runs resume by themselves.{' '}
      {isQuiet && quietUntil && (
        <>
          Nobody is notified during the quiet period, which ends <Countdown to={quietUntil} />.{' '}
        </>
      )}
      {parkedOn.length > 0 && seesAll && (
        <Link href="/breakers/" className="link">
          See the breakers
        </Link>
      )}
    </Notice>
  );
}

function Assignee({ incident: { id, assignee } }: Pick<Escalation, 'incident'>): ReactNode {
  const mine = assignee === useViewer().name;
  return (
    <>
      {assignee && <span className="text-xs">{mine ? 'You have it' : `${assignee} has it`}</span>}
      <ForOperators>
        <ActionButton icon={UserRound} action={() => (mine ? runMutation(Release, { id }) : runMutation(Take, { id }))}>
          {mine ? 'Release' : 'Take it'}
        </ActionButton>
      </ForOperators>
    </>
  );
}
