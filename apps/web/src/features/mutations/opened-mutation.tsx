import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatMultiple, formatUsd } from '../../lib/format.ts';
import { href } from '../../lib/url.ts';
import { State } from '../../ui/badge.tsx';
import { Facts, Section } from '../../ui/card.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Link } from '../../ui/link.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Ago } from '../../ui/time.tsx';
import { label, levelLabel } from '../../words/labels.ts';
import { BREAKER_LOOKS, helpLook } from '../../words/looks.ts';
import { GraphDiff, GraphDiffFragment } from '../graph/graph-diff.tsx';
import { Diagnosis, DiagnosisFragment } from './diagnosis.tsx';
import { isRepair, MutationRowFragment, triggerText } from './mutation-row.tsx';

const MutationQuery = graphql(
  `query GraphMutation($id: ID!) {
    graphMutation(id: $id) {
      ...MutationRow
      runId nodeId model proposedBy decisionId saga compensation compensationLimits
      diff { ...GraphDiff }
      diagnosis { ...Diagnosis }
      breakers { node skill model }
    }
  }`,
  [MutationRowFragment, GraphDiffFragment, DiagnosisFragment],
);

const PROPOSERS = new Map([
  ['rule', 'A rule'],
  ['planner', 'The planner'],
]);

type Mutation = NonNullable<ResultOf<typeof MutationQuery>['graphMutation']>;

export function OpenedMutation({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const query = useLive(MutationQuery, { id }, ['mutationApplied']);
  const mutation = query.data?.graphMutation;
  const where = mutation && (
    <>
      {label(mutation.type)} in{' '}
      <Link href={href('/run/', { id: mutation.runId, node: mutation.nodeId })} className="link text-ink">
        a run of {mutation.workflow}
      </Link>
      , <Ago at={mutation.at} />
    </>
  );
  return (
    <Dialog wide title={<Sentence text={mutation?.summary ?? 'Mutation'} />} description={where} onClose={onClose}>
      <Loaded query={query}>
        {() =>
          mutation ? (
            <Detail mutation={mutation} />
          ) : (
            <Empty icon={GitBranch} title="There is no such mutation">
              Its run may have passed the retention period.
            </Empty>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function Detail({ mutation }: { mutation: Mutation }): ReactNode {
  const { actualCost, actualCostUsd, breakers, decisionId } = mutation;
  const repair = isRepair(mutation);
  const actual =
    actualCost === null
      ? 'Not known yet'
      : `${formatMultiple(actualCost)}${actualCostUsd ? ` · ${formatUsd(actualCostUsd)}` : ''}`;
  return (
    <div className="flex flex-col gap-5 p-5">
      <Facts
        facts={{
          Result: repair && <State {...helpLook(mutation.helped)} />,
          'Expected cost': repair && `${formatMultiple(mutation.expectedCost)} the node`,
          'Actual cost': repair && actual,
          'Failed model': mutation.model,
          Level: levelLabel(mutation.level),
          Strategy: mutation.strategy && label(mutation.strategy),
          'Proposed by': decisionId ? (
            <Link href={href('/inbox/', { escalation: decisionId })} className="link">
              {mutation.proposedBy}
            </Link>
          ) : (
            (PROPOSERS.get(mutation.proposedBy) ?? mutation.proposedBy)
          ),
        }}
      />
      <GraphDiff diff={mutation.diff} />
      <Section title="Why">
        <p className="wrap-anywhere rounded-md border bg-sunken px-3 py-2">
          <Sentence text={triggerText(mutation)} />
        </p>
        <Diagnosis diagnosis={mutation.diagnosis} />
      </Section>
      <div className="grid gap-5 border-t pt-4 md:grid-cols-2">
        <Section title="Breakers at the time">
          <Facts
            facts={{
              Node: <State {...BREAKER_LOOKS[breakers.node]} />,
              Skill: <State {...BREAKER_LOOKS[breakers.skill]} />,
              Model: <State {...BREAKER_LOOKS[breakers.model]} />,
            }}
          />
        </Section>
        {mutation.saga && (
          <Section title="Undoing it" note={label(mutation.saga)}>
            <p>
              {mutation.saga !== 'PIVOT' && mutation.compensation} {mutation.compensationLimits}
            </p>
          </Section>
        )}
      </div>
    </div>
  );
}
