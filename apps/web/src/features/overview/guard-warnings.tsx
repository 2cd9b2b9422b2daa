import { ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Enum, graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { keysOf } from '../../lib/collections.ts';
import { formatNumber } from '../../lib/format.ts';
import { runHref, useUrl } from '../../lib/url.ts';
import { Card } from '../../ui/card.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Link } from '../../ui/link.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Ago } from '../../ui/time.tsx';
import { label } from '../../words/labels.ts';
import { AllClear } from './card-parts.tsx';
import type { Statistics } from './use-overview.ts';

const WarningsQuery = graphql(
  `query Warnings($filter: WarningFilter, $first: Int, $after: String, $last: Int, $before: String) {
    warnings(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
      totalCount pageInfo { ...Pager } nodes { id runId workflow nodeId at message }
    }
  }`,
  [PagerFragment],
);

const MEANINGS: Record<Enum<'WarningKind'>, string> = {
  RUBBER_STAMP: 'A person was about to be asked before any repair was tried.',
  THRASHING: 'Repairs kept cancelling each other, and were stopped.',
  BYZANTINE_BLINDNESS: 'A failure was traced back to a confident output before it.',
  BREAKER_CASCADE: 'One fault was kept from opening unrelated breakers.',
  COMPENSATION_AMNESIA: 'A repair that had not helped was taken out again.',
  FALSE_POSITIVE: 'Reviewers found a suspect output to be right.',
  SECRET_REDACTED: 'An output held a secret, which was redacted.',
  DEGRADED: 'A run went on without an optional step, or kept a result built on a draft.',
  OPTION_IGNORED: 'A model was not sent an option that its step gives.',
};

export function GuardWarnings({ statistics }: { statistics: Statistics }): ReactNode {
  const url = useUrl();
  const warnings = statistics.warnings.filter(({ count }) => count > 0);
  return (
    <Card title="Guard warnings">
      {warnings.length === 0 && <AllClear>No guard has had to act.</AllClear>}
      <ul className="divide-y">
        {warnings.map(({ kind, count }) => (
          <li key={kind} className="relative flex gap-2 px-4 py-2.5 hover:bg-sunken">
            <ShieldAlert className="mt-0.75 text-warn" />
            <div className="grow">
              <button
                type="button"
                aria-haspopup="dialog"
                onClick={() => url.go({ warning: kind })}
                className="stretched font-medium"
              >
                {label(kind)}
              </button>
              <p className="text-muted text-xs">{MEANINGS[kind]}</p>
            </div>
            <span className="tabular-nums">{formatNumber(count)}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function WarningsDialog({ from }: { from: string }): ReactNode {
  const url = useUrl();
  const [kind] = url.all('warning', keysOf(MEANINGS));
  return (
    kind && (
      <Dialog
        wide
        title={label(kind)}
        description={MEANINGS[kind]}
        onClose={() => url.go({ warning: null, page: null })}
      >
        <Warnings kind={kind} from={from} />
      </Dialog>
    )
  );
}

function Warnings({ kind, from }: { kind: Enum<'WarningKind'>; from: string }): ReactNode {
  return (
    <Loaded query={useLive(WarningsQuery, { filter: { kind: [kind], from }, ...usePaging(10) })}>
      {({ warnings }) => (
        <>
          <ul className="mt-4 divide-y border-t">
            {warnings.nodes.map(({ id, runId, workflow, nodeId, at, message }) => (
              <li key={id} className="wrap-anywhere relative px-5 py-2.5 hover:bg-sunken">
                <Link href={runHref(runId, nodeId)} className="stretched">
                  <Sentence text={message} />
                </Link>
                <p className="text-muted text-xs">
                  {workflow} · <Ago at={at} />
                </p>
              </li>
            ))}
          </ul>
          <Pager list={warnings} noun="warning" />
        </>
      )}
    </Loaded>
  );
}
