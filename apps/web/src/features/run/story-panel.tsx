import { ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useAnswer } from '../../api/live.ts';
import { formatShare, formatUsd, plural } from '../../lib/format.ts';
import { href } from '../../lib/url.ts';
import { Section } from '../../ui/card.tsx';
import { Link } from '../../ui/link.tsx';
import { Notice } from '../../ui/notice.tsx';
import { PageBody } from '../../ui/page.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Value } from '../../ui/value.tsx';
import { label } from '../../words/labels.ts';
import { isRepair, MutationRows } from '../mutations/mutation-row.tsx';
import { SidePanel } from './side-panel.tsx';
import type { Run } from './use-run.ts';

const DataQuery = graphql(`query RunData($id: ID!) { run(id: $id) { input output } }`);

const MOST_SHOWN = 40;

function summaryOf({ mutations, finishedAt, repairCostUsd, costUsd }: Run): string {
  const count = mutations.filter(isRepair).length;
  if (count === 0)
    return finishedAt ? 'The graph ran as it was written, with no repair.' : 'No repair has been made so far.';
  const cost =
    repairCostUsd > 0
      ? ` They cost ${formatUsd(repairCostUsd)}, which is ${formatShare(repairCostUsd, costUsd)} of its spend.`
      : '';
  return `Reweave made ${plural(count, 'change')} to get this run past its failures.${count === 1 ? cost.replace('They', 'It') : cost}`;
}

/** Why the run has the shape that it has, and what that cost. */
export function StoryPanel({ run }: { run: Run }): ReactNode {
  return (
    <SidePanel label="What happened" title="What happened">
      <PageBody>
        <p>{summaryOf(run)}</p>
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
        {run.warnings.slice(0, MOST_SHOWN).map(({ id, kind, message }) => (
          <Notice key={id} tone="warn" icon={ShieldAlert}>
            <span className="font-medium">{label(kind)}.</span> <Sentence text={message} />
          </Notice>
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
