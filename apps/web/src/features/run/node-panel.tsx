import { CornerDownRight, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { runTopic } from '../../api/changes.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber } from '../../lib/format.ts';
import { isRecord } from '../../lib/json.ts';
import { href, runHref, useUrl } from '../../lib/url.ts';
import { State } from '../../ui/badge.tsx';
import { buttonClass } from '../../ui/button.tsx';
import { Facts, Section } from '../../ui/card.tsx';
import { Cost } from '../../ui/cost.tsx';
import { Link } from '../../ui/link.tsx';
import { Notice } from '../../ui/notice.tsx';
import { PageBody } from '../../ui/page.tsx';
import { Code } from '../../ui/sentence.tsx';
import { ModelName } from '../../ui/simulated.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Countdown } from '../../ui/time.tsx';
import { Value } from '../../ui/value.tsx';
import { NODE_LOOKS } from '../../words/looks.ts';
import { DefinitionFragment, methodOf } from '../graph/definition.ts';
import { MutationRows } from '../mutations/mutation-row.tsx';
import { AttemptFragment, Attempts } from './attempts.tsx';
import { FlagAsWrong, RetryNow } from './node-actions.tsx';
import { stateIn } from './node-state.ts';
import { SidePanel } from './side-panel.tsx';
import type { Run } from './use-run.ts';

const NodeQuery = graphql(
  `query Node($runId: ID!, $id: String!) {
    run(id: $runId) {
      node(id: $id) {
        id status description input output rejectedOutput scores reused retryAt knockOnOf escalationId
        interrupted model costUsd costKnown tokens
        definition { ...Definition }
        attempts { ...Attempt }
      }
    }
  }`,
  [DefinitionFragment, AttemptFragment],
);

type Node = NonNullable<NonNullable<ResultOf<typeof NodeQuery>['run']>['node']>;

export function NodePanel({ run, id }: { run: Run; id: string }): ReactNode {
  const url = useUrl();
  const query = useLive(NodeQuery, { runId: run.id, id }, [runTopic(run.id)]);
  return (
    <SidePanel label="Node" title={<span className="font-mono">{id}</span>} onClose={() => url.go({ node: null })}>
      <Loaded query={query}>
        {(data) =>
          data.run?.node ? (
            <NodeDetail run={run} node={data.run.node} />
          ) : (
            <Empty icon={SearchX} title="This run has no such node">
              Choose one in the graph.
            </Empty>
          )
        }
      </Loaded>
    </SidePanel>
  );
}

function NodeDetail({ run, node }: { run: Run; node: Node }): ReactNode {
  const repairs = run.mutations.filter(
    ({ nodeId, diff }) => nodeId === node.id || diff.after.some(({ id }) => id === node.id),
  );
  const scores = Object.entries(isRecord(node.scores) ? node.scores : {}).map(([name, score]) => `${name} ${score}`);
  const hasOutput = node.output !== null || node.status === 'COMPLETED';
  return (
    <PageBody>
      {node.description && <p className="text-muted">{node.description}</p>}
      <Facts
        facts={{
          State: (
            <span className="flex">
              <State {...NODE_LOOKS[stateIn(run)(node)]} />
            </span>
          ),

          Tokens: node.tokens > 0 && formatNumber(node.tokens),
          Cost: (node.costUsd > 0 || !node.costKnown) && <Cost usd={node.costUsd} known={node.costKnown} />,
          Action: <ModelName model={methodOf(node.definition, node.model)} />,
          Scores: scores.join(', '),
          'Added for': node.definition.helperOf,
        }}
      />
      <NodeNotices run={run} node={node} />
      {hasOutput && (
        <Section title="Output" note={node.reused && 'Reused from the run that this one replays'}>
          <Value label="the output" value={node.output} />
          {run.finishedAt && node.status === 'COMPLETED' && !node.escalationId && !node.definition.role && (
            <FlagAsWrong runId={run.id} nodeId={node.id} redoable={run.status === 'COMPLETED'} />
          )}
        </Section>
      )}
      {!hasOutput && node.rejectedOutput !== null && (
        <Section title="Rejected output">
          <Value label="the rejected output" value={node.rejectedOutput} />
        </Section>
      )}
      <Section
        title="Attempts"
        aside={
          <Link href={href('/run/', { id: run.id, tab: 'events', of: node.id })} className="link">
            See its events
          </Link>
        }
      >
        <Attempts attempts={node.attempts} openLatest />
      </Section>
      {repairs.length > 0 && (
        <Section title="Repairs">
          <div className="overflow-hidden rounded-lg border [&_li]:px-3">
            <MutationRows mutations={repairs} />
          </div>
        </Section>
      )}
      {isRecord(node.input) && node.definition.needs.length > 0 && (
        <Section title="Needs" note="Their outputs as they are now">
          <Value label="the outputs of its needs" value={node.input.needs} />
        </Section>
      )}
    </PageBody>
  );
}

function NodeNotices({ run: { id: runId, standing }, node }: { run: Run; node: Node }): ReactNode {
  return (
    <>
      {standing.includes(node.id) && (
        <Notice {...NODE_LOOKS.STANDING}>The run has ended, and this node's side effect was not undone.</Notice>
      )}
      {node.knockOnOf && (
        <Notice tone="neutral" icon={CornerDownRight}>
          A knock-on failure. The root cause is the output of{' '}
          <Link href={runHref(runId, node.knockOnOf)} className="link">
            <Code>{node.knockOnOf}</Code>
          </Link>
          .
        </Notice>
      )}
      {node.status === 'RETRYING' && node.retryAt && (
        <Notice {...NODE_LOOKS.RETRYING} action={<RetryNow runId={runId} nodeId={node.id} />}>
          It tries again <Countdown to={node.retryAt} />.
        </Notice>
      )}
      {node.escalationId && (
        <Notice
          {...NODE_LOOKS.WAITING}
          action={
            <Link href={href('/inbox/', { escalation: node.escalationId })} className={buttonClass()}>
              Open
            </Link>
          }
        >
          It waits for a decision.
        </Notice>
      )}
    </>
  );
}
