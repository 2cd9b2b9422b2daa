import { CalendarClock, Pause, Play, Webhook } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { runHref } from '../../lib/url.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Card, Facts } from '../../ui/card.tsx';
import { CopyButton } from '../../ui/copy-button.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Ago, Countdown } from '../../ui/time.tsx';
import { label } from '../../words/labels.ts';
import { ForOperators } from '../shell/viewer.tsx';
import { Firing, FiringFragment } from './firing.tsx';

const TriggersQuery = graphql(
  `query Triggers($workflow: String!) {
    triggers(workflow: $workflow) {
      id workflow name
      schedule { cron timezone missed overlap nextTimes pausedAt pausedBy }
      webhook { scheme path url secretEnv secretProblem if event }
      problem { since message }
      firings { ...Firing }
    }
  }`,
  [FiringFragment],
);

const PauseMutation = graphql(`mutation PauseSchedule($workflow: String!, $name: String!) {
  pauseSchedule(workflow: $workflow, name: $name) { id }
}`);
const ResumeMutation = graphql(`mutation ResumeSchedule($workflow: String!, $name: String!) {
  resumeSchedule(workflow: $workflow, name: $name) { id }
}`);
const RunMutation = graphql(`mutation RunSchedule($workflow: String!, $name: String!) {
  runSchedule(workflow: $workflow, name: $name) { id }
}`);

/** A skipped time or a refused delivery changes no run, so nothing announces it. */
const REFRESH_MS = 3000;

const AFTER_DOWNTIME = { LATEST: 'The latest missed time fires', ALL: 'All missed times fire', NONE: 'Nothing fires' };
const SCHEMES = {
  GITHUB: 'GitHub',
  STRIPE: 'Stripe',
  SLACK: 'Slack',
  STANDARD: 'Standard Webhooks',
  TOKEN: 'Bearer token',
};

type Trigger = ResultOf<typeof TriggersQuery>['triggers'][number];

/** A workflow's schedules and webhooks. It shows nothing if there are none. */
export function Triggers({ workflow }: { workflow: string }): ReactNode {
  const { data } = useLive(TriggersQuery, { workflow }, ['runChanged'], { refetchInterval: REFRESH_MS });
  const triggers = data?.triggers.filter((trigger) => trigger.workflow === workflow) ?? [];
  if (triggers.length === 0) return null;
  return (
    <Card title="Triggers">
      <ul className="divide-y">
        {triggers.map((trigger) => (
          <Row key={trigger.id} trigger={trigger} />
        ))}
      </ul>
    </Card>
  );
}

function Row({ trigger }: { trigger: Trigger }): ReactNode {
  const { name, schedule, webhook, problem, firings } = trigger;
  const [last, ...earlier] = firings;
  const Icon = schedule ? CalendarClock : Webhook;
  return (
    <li aria-label={name} className="flex flex-col gap-3 px-4 py-3">
      <div className="flex min-h-8 flex-wrap items-center gap-2">
        <Icon className="text-muted" />
        <h3 className="font-medium">{name}</h3>
        {schedule && <Times schedule={schedule} />}
        {webhook && <Address webhook={webhook} />}
        {schedule && <Controls trigger={trigger} />}
      </div>
      {problem ? (
        <Notice tone="bad">
          It began to fail <Ago at={problem.since} />. <Sentence text={problem.message} />
        </Notice>
      ) : (
        webhook?.secretProblem && <Notice tone="warn">{webhook.secretProblem}</Notice>
      )}
      <Facts
        facts={{ ...factsOf(trigger), Last: last ? <Firing firing={last} brief={problem !== null} /> : 'Never' }}
      />
      {earlier.length > 0 && (
        <Disclosure label="Earlier">
          <ul className="flex flex-col gap-1.5">
            {earlier.map((firing) => (
              <li key={`${firing.at} ${firing.outcome} ${firing.runId}`}>
                <Firing firing={firing} />
              </li>
            ))}
          </ul>
        </Disclosure>
      )}
    </li>
  );
}

function factsOf({ schedule, webhook }: Trigger): Record<string, ReactNode> {
  if (webhook) {
    return {
      'Verified as': SCHEMES[webhook.scheme],
      Secret: <Code>{webhook.secretEnv}</Code>,
      If: webhook.if && <Code>{webhook.if}</Code>,
      'Sends the event': webhook.event && <Code>{webhook.event}</Code>,
    };
  }
  if (!schedule) return {};
  const {
    nextTimes: [next],
    timezone: timeZone,
    pausedAt,
    pausedBy,
    missed,
    overlap,
  } = schedule;
  const inItsZone = {
    timeZone,
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    hour: '2-digit',
    minute: '2-digit',
  } as const;
  return {
    Next: next && (
      <>
        {new Date(next).toLocaleString('en-GB', inItsZone)}, <Countdown to={next} />
      </>
    ),
    Paused: pausedAt && (
      <>
        by {pausedBy}, <Ago at={pausedAt} />
      </>
    ),
    'After downtime': AFTER_DOWNTIME[missed],
    Overlap: label(overlap),
  };
}

function Times({ schedule }: { schedule: NonNullable<Trigger['schedule']> }): ReactNode {
  return (
    <>
      <Code>{schedule.cron}</Code>
      <span className="text-muted">in {schedule.timezone}</span>
      {schedule.pausedAt && <Badge tone="warn" icon={Pause} label="Paused" />}
    </>
  );
}

function Address({ webhook: { url, path } }: { webhook: NonNullable<Trigger['webhook']> }): ReactNode {
  const address = url ?? location.origin + path;
  return (
    <>
      <span className="wrap-anywhere min-w-0">
        <Code>POST {address}</Code>
      </span>
      <CopyButton text={address} label="Copy its address" />
    </>
  );
}

function Controls({ trigger: { workflow, name, schedule } }: { trigger: Trigger }): ReactNode {
  const router = useRouter();
  const which = { workflow, name };
  const runNow = async (): Promise<void> =>
    router.push(runHref((await runMutation(RunMutation, which)).runSchedule.id));
  return (
    <ForOperators>
      <div className="ml-auto flex gap-2">
        <ActionButton
          action={() => (schedule?.pausedAt ? runMutation(ResumeMutation, which) : runMutation(PauseMutation, which))}
        >
          {schedule?.pausedAt ? 'Resume' : 'Pause'}
        </ActionButton>
        <ActionButton icon={Play} action={runNow}>
          Run now
        </ActionButton>
      </div>
    </ForOperators>
  );
}
