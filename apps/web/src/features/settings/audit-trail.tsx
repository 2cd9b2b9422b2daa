import {
  CalendarClock,
  Flag,
  GitBranch,
  Hand,
  KeyRound,
  MailWarning,
  Play,
  ScrollText,
  Workflow,
  Zap,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { keysOf } from '../../lib/collections.ts';
import { useUrl } from '../../lib/url.ts';
import { ClearFilters, Filter } from '../../ui/filter.tsx';
import { HeldRows } from '../../ui/held-rows.tsx';
import { Link } from '../../ui/link.tsx';
import { ListBody, Toolbar } from '../../ui/page.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Empty, Loaded, NoMatch } from '../../ui/states.tsx';
import { Ago } from '../../ui/time.tsx';
import { TIME_PARAMS, TimeFilter, useTimeRange } from '../shell/filters.tsx';
import { type AuditEntry, AuditEntryFragment, phraseOf } from './audit-sentence.ts';

const AuditQuery = graphql(
  `query AuditTrail($filter: AuditFilter, $first: Int, $after: String, $last: Int, $before: String) {
    auditTrail(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
      totalCount pageInfo { ...Pager } nodes { ...AuditEntry }
    }
    tokens { name }
  }`,
  [PagerFragment, AuditEntryFragment],
);

const KINDS = {
  decisions: {
    label: 'Decisions',
    icon: Hand,
    actions: ['resolveEscalation', 'resolveIncident', 'takeIncident', 'releaseIncident'],
  },
  runs: {
    label: 'Changes to runs',
    icon: Workflow,
    actions: ['cancelRun', 'cancelRuns', 'compensateRun', 'retryNode', 'flagOutput', 'rerun'],
  },
  recalls: {
    label: 'Backtests and recalls',
    icon: Flag,
    actions: ['backtest', 'startRecall', 'redoRecall', 'stopRecall'],
  },
  events: {
    label: 'Events and schedules',
    icon: CalendarClock,
    actions: ['sendEvent', 'pauseSchedule', 'resumeSchedule'],
  },
  breakers: { label: 'Breakers', icon: Zap, actions: ['setBreaker', 'setDemoProvider'] },
  letters: {
    label: 'Dead letters',
    icon: MailWarning,
    actions: ['replayDeadLetters', 'cancelReplay', 'dismissDeadLetters'],
  },
  fixes: { label: 'Remembered fixes', icon: GitBranch, actions: ['revokeRememberedFix'] },
  access: {
    label: 'Tokens and sign-ins',
    icon: KeyRound,
    actions: ['createToken', 'revokeToken', 'signIn', 'signOut'],
  },
  starts: { label: 'Starts of runs', icon: Play, actions: ['startRun'] },
};

const FILTERS = ['what', 'by', ...TIME_PARAMS];

export function AuditTrail(): ReactNode {
  const url = useUrl();
  const by = url.get('by');
  const actions = url.all('what', keysOf(KINDS)).flatMap((kind) => KINDS[kind].actions);
  const filter = { by, ...useTimeRange(), ...(actions.length > 0 ? { actions } : { except: KINDS.starts.actions }) };
  const query = useLive(AuditQuery, { filter, ...usePaging() }, ['escalationChanged', 'breakerChanged']);
  // The command line and the library act under names that no token has.
  const names = [
    ...(query.data?.tokens.map(({ name }) => name) ?? []),
    ...(query.data?.auditTrail.nodes.map((entry) => entry.by) ?? []),
    ...(by ? [by] : []),
  ];
  return (
    <>
      <Toolbar>
        <Filter name="what" label="What" multiple values={keysOf(KINDS)} labelOf={(kind) => KINDS[kind].label} />
        <Filter name="by" label="Who" values={[...new Set(names)].sort()} />
        <TimeFilter />
        <ClearFilters names={FILTERS} />
        {actions.length === 0 && (
          <p className="text-muted text-xs md:ml-auto">Starts of runs are left out. Choose them under “What”.</p>
        )}
      </Toolbar>
      <Loaded query={query}>
        {({ auditTrail }) =>
          auditTrail.totalCount > 0 ? (
            <>
              <ListBody>
                <HeldRows rows={auditTrail.nodes}>
                  {(rows) => (
                    <ol aria-label="Audit trail" className="divide-y">
                      {rows.map((entry) => (
                        <Entry key={entry.id} entry={entry} />
                      ))}
                    </ol>
                  )}
                </HeldRows>
              </ListBody>
              <Pager list={auditTrail} noun="action" />
            </>
          ) : FILTERS.some(url.get) ? (
            <NoMatch things="actions" />
          ) : (
            <Empty icon={ScrollText} title="Nobody has done anything yet">
              Each decision, override and replay is recorded here, with who and why.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Entry({ entry }: { entry: AuditEntry }): ReactNode {
  const { did, what, to, more } = phraseOf(entry);
  const Icon = Object.values(KINDS).find(({ actions }) => actions.includes(entry.action))?.icon ?? ScrollText;
  return (
    <li className="flex gap-2.5 px-4 py-2.5 md:px-5">
      <Icon className="mt-0.75 text-muted" />
      <div className="wrap-anywhere min-w-0 grow">
        <p>
          <span className="font-medium">{entry.by}</span> <Sentence text={did} />{' '}
          {to ? (
            <Link href={to} className="link">
              {what}
            </Link>
          ) : (
            what
          )}{' '}
          {more && <Sentence text={more} />}
        </p>
        {entry.reason && <p className="text-muted">“{entry.reason}”</p>}
      </div>
      <span className="mt-0.5 text-muted text-xs">
        <Ago at={entry.at} />
      </span>
    </li>
  );
}
