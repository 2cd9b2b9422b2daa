import { CornerDownRight, SearchX } from 'lucide-react';
import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { runTopic } from '../../api/changes.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber, shorten } from '../../lib/format.ts';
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
import { Empty, Loaded, Loading } from '../../ui/states.tsx';
import { Countdown } from '../../ui/time.tsx';
import { Value } from '../../ui/value.tsx';
import { SKIP_REASONS } from '../../words/labels.ts';
import { NODE_LOOKS, type ShownStatus } from '../../words/looks.ts';
import { FollowText, LiveText } from '../agent/live-text.tsx';
import { AgentPlaceFragment, agentOf, PlaceInAgent } from '../agent/place.tsx';
import { controlFacts } from '../graph/control-facts.tsx';
import { DefinitionFragment, methodOf } from '../graph/definition.ts';
import { ProgressFragment } from '../graph/progress.tsx';
import { MutationRows } from '../mutations/mutation-row.tsx';
import { isRoutine, WaitFragment, WaitsFor } from '../runs/wait.tsx';
import { AttemptFragment, Attempts } from './attempts.tsx';
import { Items } from './items.tsx';
import { FlagAsWrong, RetryNow } from './node-actions.tsx';
import { NodeStateFragment, stateIn } from './node-state.ts';
import { RunAgain } from './run-again.tsx';
import { SidePanel } from './side-panel.tsx';
import type { Run } from './use-run.ts';

const Conversation = dynamic(async () => (await import('../agent/conversation.tsx')).Conversation, {
  loading: Loading,
});

const NodeQuery = graphql(
  `query Node($runId: ID!, $id: String!) {
    run(id: $runId) {
      node(id: $id) {
        ...NodeState ...AgentPlace toolError description input output rejectedOutput scores reused retryAt knockOnOf escalationId
        kind index item round model costUsd costKnown tokens
        wait: waitsFor { ...Wait }
        progress { ...Progress }
        definition { ...Definition }
        attempts { ...Attempt }
      }
    }
  }`,
  [AgentPlaceFragment, DefinitionFragment, AttemptFragment, NodeStateFragment, WaitFragment, ProgressFragment],
);

type Node = NonNullable<NonNullable<ResultOf<typeof NodeQuery>['run']>['node']>;

/** The kinds that the engine carries out by itself, and that send nothing. */
const FLOW_KINDS = ['value', 'each', 'repeat', 'group', 'workflow', 'sleep', 'wait', 'ask', 'agent'];
/** The kinds for which a model may write. */
const WRITING_KINDS = ['llm', 'agent', 'turn', 'call'];

function mayWrite({ finishedAt }: Run, { kind, status }: Node): boolean {
  return WRITING_KINDS.includes(kind) && !finishedAt && status !== 'COMPLETED' && status !== 'SKIPPED';
}

/** `state` is the node's as the graph draws it, which allows for the nodes inside it. */
export function NodePanel({ run, id, state }: { run: Run; id: string; state?: ShownStatus }): ReactNode {
  const url = useUrl();
  const query = useLive(NodeQuery, { runId: run.id, id }, [runTopic(run.id)]);
  return (
    <SidePanel
      label="Node"
      wide={query.data?.run?.node?.kind === 'agent'}
      title={<span className="font-mono">{id}</span>}
      onClose={() => url.go({ node: null })}
    >
      <Loaded query={query}>
        {(data) =>
          data.run?.node ? (
            <FollowText runId={run.id} nodeId={id} active={mayWrite(run, data.run.node)}>
              <NodeDetail run={run} node={data.run.node} state={state} />
            </FollowText>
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

function NodeDetail({ run, node, state }: { run: Run; node: Node; state?: ShownStatus }): ReactNode {
  const agent = agentOf(node);
  const parent = agent ? undefined : node.definition.parent;
  const repairs = run.mutations.filter(
    ({ nodeId, diff }) => nodeId === node.id || diff.after.some(({ id }) => id === node.id),
  );
  const scores = Object.entries(isRecord(node.scores) ? node.scores : {}).map(([name, score]) => `${name} ${score}`);
  const events = (
    <Link href={href('/run/', { id: run.id, tab: 'events', of: node.id })} className="link">
      See its events
    </Link>
  );
  const hasOutput = node.output !== null || node.status === 'COMPLETED';
  return (
    <PageBody>
      {agent && (
        <p>
          <PlaceInAgent node={node} />.{' '}
          <Link href={runHref(run.id, agent)} className="link">
            Read the conversation
          </Link>
        </p>
      )}
      {node.description && <p className="text-muted">{node.description}</p>}
      <Facts
        facts={{
          State: (
            <span className="flex">
              <State {...NODE_LOOKS[state ?? stateIn(run)(node)]} />
            </span>
          ),

          Tokens: node.kind !== 'agent' && node.tokens > 0 && formatNumber(node.tokens),
          Cost: node.kind !== 'agent' && (node.costUsd > 0 || !node.costKnown) && (
            <Cost usd={node.costUsd} known={node.costKnown} />
          ),
          Action: <ModelName model={methodOf(node.definition, node.model)} />,
          Scores: scores.join(', '),
          'Added for': node.definition.helperOf,
          Inside: parent && (
            <Link href={runHref(run.id, parent)} className="link">
              <Code>{parent}</Code>
            </Link>
          ),
          Round: node.round,
          ...controlFacts(node.definition),
        }}
      />
      <NodeNotices run={run} node={node} />
      {run.finishedAt && !node.definition.role && <RunAgain runId={run.id} from={node.id} />}
      {node.kind === 'agent' ? <Conversation runId={run.id} agentId={node.id} /> : <LiveText nodeId={node.id} />}
      {node.progress && (
        <Items run={run} id={node.id} of={node.kind === 'each' ? 'item' : 'round'} progress={node.progress} />
      )}
      {node.index !== null && (
        <Section title="Item" note={`At index ${node.index} of the list`}>
          <Value label="the item" value={node.item} />
        </Section>
      )}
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
      {node.attempts.length > 0 || !(node.skipReason || FLOW_KINDS.includes(node.kind)) ? (
        <Section title="Attempts" aside={events}>
          <Attempts attempts={node.attempts} openLatest={!FLOW_KINDS.includes(node.kind)} />
        </Section>
      ) : (
        <p className="text-xs">{events}</p>
      )}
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
      {node.toolError && <Notice {...NODE_LOOKS.SKIPPED}>The model was told: {shorten(node.toolError, 600)}</Notice>}
      {node.skipReason && node.skipReason !== 'DROPPED' && !node.toolError && (
        <Notice {...NODE_LOOKS.NOT_TAKEN}>{SKIP_REASONS[node.skipReason]}, so it did not run.</Notice>
      )}
      {node.wait && isRoutine(node.wait) && (
        <Notice {...NODE_LOOKS.ASLEEP}>
          It <WaitsFor wait={node.wait} />.
        </Notice>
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
