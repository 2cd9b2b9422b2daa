import { MessagesSquare, ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useAnswer } from '../../api/live.ts';
import { groupBy } from '../../lib/collections.ts';
import { formatCost, formatShare, plural } from '../../lib/format.ts';
import { href, runHref } from '../../lib/url.ts';
import { buttonClass } from '../../ui/button.tsx';
import { Section } from '../../ui/card.tsx';
import { Link } from '../../ui/link.tsx';
import { PageBody } from '../../ui/page.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Value } from '../../ui/value.tsx';
import { label } from '../../words/labels.ts';
import { isRepair, MutationRows } from '../mutations/mutation-row.tsx';
import { SidePanel } from './side-panel.tsx';
import type { Run } from './use-run.ts';

const DataQuery = graphql(`query RunData($id: ID!) { run(id: $id) { input output } }`);

const MOST_SHOWN = 40;

function summaryOf({ mutations, finishedAt, repairCostUsd, costUsd, costKnown }: Run): string {
  const count = new Set(mutations.filter(isRepair).map(({ repairId }) => repairId)).size;
  if (count === 0) return finishedAt ? 'No repair was made.' : 'No repair has been made so far.';
  const share = costKnown ? `: ${formatShare(repairCostUsd, costUsd)} of the run's spend` : '';
  const cost = repairCostUsd > 0 ? `, for ${formatCost(repairCostUsd, costKnown)}${share}` : '';
  return `Reweave tried ${plural(count, 'repair')}${cost}.`;
}

/** Why the run has the shape that it has, and what that cost. */
export function SummaryPanel({ run }: { run: Run }): ReactNode {
  const agents = run.nodes.filter(({ definition }) => definition.action === 'agent');
  return (
    <SidePanel label="What happened" title="What happened">
      <PageBody>
        <p>{summaryOf(run)}</p>
        {agents.slice(0, MOST_SHOWN).map(({ id }) => (
          <Link key={id} href={runHref(run.id, id)} className={`${buttonClass()} max-w-full self-start`}>
            <MessagesSquare />
            <span className="truncate">Read the conversation of {id}</span>
          </Link>
        ))}
        {run.mutations.length > 0 && (
          <div className="-mx-4 border-y md:-mx-5">
            <MutationRows mutations={run.mutations.slice(0, MOST_SHOWN)} />
          </div>
        )}
        {run.mutations.length > MOST_SHOWN && (
          <Link href={href('/mutations/', { run: run.id })} className="link">
            See all {plural(run.mutations.length, 'mutation')}
          </Link>
        )}
        {[...groupBy(run.warnings, ({ kind, message }) => `${label(kind)}: ${message}`).keys()]
          .slice(0, MOST_SHOWN)
          .map((text) => (
            <p key={text} className="wrap-anywhere flex gap-2 text-muted">
              <ShieldAlert className="mt-0.75 text-warn" />
              <span>
                <Sentence text={text} />
              </span>
            </p>
          ))}
        <RunData key={run.status} run={run} />
      </PageBody>
    </SidePanel>
  );
}

function RunData({ run }: { run: Run }): ReactNode {
  const data = useAnswer(DataQuery, { id: run.id }).data?.run;
  if (!data) return null;
  return (
    <>
      {run.status === 'COMPLETED' && (
        <Section title="Output">
          <Value label="the output" value={data.output} />
        </Section>
      )}
      <Section title="Input">
        <Value label="the input" value={data.input} />
      </Section>
    </>
  );
}
