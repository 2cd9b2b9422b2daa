import { ChartGantt } from 'lucide-react';
import { type CSSProperties, type ReactNode, useMemo } from 'react';
import { runTopic } from '../../../api/changes.ts';
import { runQuery } from '../../../api/client.ts';
import { graphql, type ResultOf } from '../../../api/graphql.ts';
import { useFollowed } from '../../../api/live.ts';
import { useClock } from '../../../lib/clock.ts';
import { formatDuration } from '../../../lib/format.ts';
import { useUrl } from '../../../lib/url.ts';
import { StateIcon } from '../../../ui/badge.tsx';
import { Empty, Loaded } from '../../../ui/states.tsx';
import { VirtualList } from '../../../ui/virtual-list.tsx';
import { label } from '../../../words/labels.ts';
import { NODE_LOOKS, type ShownStatus } from '../../../words/looks.ts';
import { attemptLook } from '../attempts.tsx';
import { mergeNodes } from '../merge-nodes.ts';
import { NodePanel } from '../node-panel.tsx';
import { NodeStateFragment, stateIn } from '../node-state.ts';
import { WithPanel } from '../side-panel.tsx';
import { SummaryPanel } from '../summary-panel.tsx';
import type { Run } from '../use-run.ts';
import { type Scale, scaleOf, type TimeInterval } from './scale.ts';

const TimelineQuery = graphql(
  `query Timeline($id: ID!, $since: Int) {
    run(id: $id) {
      seq
      nodes(changedSince: $since) {
        ...NodeState removed attempts { number purpose startedAt finishedAt abandoned failure { kind } }
      }
    }
  }`,
  [NodeStateFragment],
);

type Answer = NonNullable<ResultOf<typeof TimelineQuery>['run']>;
type Node = Answer['nodes'][number];

const percent = (share: number): string => `${100 * share}%`;
const NAMES = 'w-32 shrink-0 xl:w-52';
const TRACK = 'relative mr-5 h-full grow';

export function TimelineTab({ run }: { run: Run }): ReactNode {
  const nodeId = useUrl().get('node');
  const query = useFollowed<Answer>(
    run.id,
    async (previous) => {
      const answer = (await runQuery(TimelineQuery, { id: run.id, since: previous?.seq })).run;
      return { seq: answer?.seq ?? 0, nodes: mergeNodes(previous?.nodes ?? [], answer?.nodes ?? []) };
    },
    [runTopic(run.id)],
  );
  return (
    <WithPanel panel={nodeId ? <NodePanel key={nodeId} run={run} id={nodeId} /> : <SummaryPanel run={run} />}>
      <Loaded query={query}>{({ nodes }) => <Timeline run={run} nodes={nodes} />}</Loaded>
    </WithPanel>
  );
}

function Timeline({ run, nodes }: { run: Run; nodes: Node[] }): ReactNode {
  const start = Date.parse(run.startedAt);
  const end = useClock((now) => (run.finishedAt ? Date.parse(run.finishedAt) : now));
  const rows = useMemo(() => {
    const firstTry = (node: Node): number => Date.parse(node.attempts[0]?.startedAt ?? '') || Number.MAX_SAFE_INTEGER;
    return nodes.map((node) => ({ node, at: firstTry(node) })).sort((a, b) => a.at - b.at);
  }, [nodes]);
  const stateOf = stateIn(run);
  const spans = nodes.flatMap(({ attempts }) => attempts.map((attempt) => spanOf(attempt, end)));
  const scale = scaleOf(spans, { from: start, to: spans.reduce((last, { to }) => Math.max(last, to), end) });
  if (spans.length === 0)
    return (
      <Empty icon={ChartGantt} title="Nothing has been tried yet">
        Each attempt appears here as it starts.
      </Empty>
    );
  return (
    <>
      <div className="flex h-8 shrink-0 items-center overflow-hidden border-b bg-sunken text-muted text-xs [scrollbar-gutter:stable]">
        <span className={`${NAMES} pl-4 font-medium md:pl-5`}>Node</span>
        <div className={`${TRACK} @container`}>
          {scale.ticks.map((at) => (
            <span
              key={at}
              className="absolute inset-y-0 flex items-center whitespace-nowrap border-l pl-1.5 tabular-nums @max-xs:even:hidden"
              style={{ left: percent(scale.place(at)) }}
            >
              {formatDuration(at - start)}
            </span>
          ))}
        </div>
      </div>
      <VirtualList
        label="Timeline"
        count={rows.length}
        rowHeight={34}
        className="[scrollbar-gutter:stable]"
        row={(index) =>
          rows[index] && <Row node={rows[index].node} state={stateOf(rows[index].node)} scale={scale} end={end} />
        }
      />
      <Legend scale={scale} />
    </>
  );
}

function spanOf({ startedAt, finishedAt }: Node['attempts'][number], end: number): TimeInterval {
  const from = Date.parse(startedAt);
  return { from, to: finishedAt ? Date.parse(finishedAt) : Math.max(from, end) };
}

function Row({ node, state, scale, end }: { node: Node; state: ShownStatus; scale: Scale; end: number }): ReactNode {
  const url = useUrl();
  const across = ({ from, to }: TimeInterval): CSSProperties => ({
    left: percent(scale.place(from)),
    width: percent(scale.place(to) - scale.place(from)),
  });
  return (
    <button
      type="button"
      aria-pressed={url.get('node') === node.id}
      onClick={() => url.go({ node: node.id })}
      className="flex size-full items-center border-b text-left -outline-offset-2 hover:bg-sunken aria-pressed:bg-hover"
    >
      <span className={`${NAMES} flex items-center gap-2 pr-2 pl-4 md:pl-5`} title={node.id}>
        <StateIcon {...NODE_LOOKS[state]} />
        {/* Cut at its start, as generated ids differ at the end. */}
        <span dir="rtl" className="truncate font-mono text-xs">
          <bdi>{node.id}</bdi>
        </span>
      </span>
      <span className={TRACK}>
        {scale.ticks.map((at) => (
          <span key={at} className="absolute inset-y-0 border-l" style={{ left: percent(scale.place(at)) }} />
        ))}
        {scale.folds.map((fold) => (
          <span
            key={fold.from}
            title={`Idle for ${formatDuration(fold.to - fold.from)}`}
            className="hatched absolute inset-y-0 border-x"
            style={across(fold)}
          />
        ))}
        {node.attempts.map((attempt) => {
          const span = spanOf(attempt, end);
          const look = attemptLook(attempt);
          const text = `${attempt.purpose === 'ACTION' ? '' : `${label(attempt.purpose)}: `}${attempt.failure ? look.label : formatDuration(span.to - span.from)}`;
          return (
            <span
              key={attempt.number}
              data-tone={look.tone}
              title={`#${attempt.number} ${text}`}
              style={across(span)}
              className="@container absolute inset-y-1.5 flex min-w-1 items-center overflow-hidden rounded bg-tone-soft text-tone text-xs ring ring-tone-fill ring-inset"
            >
              {attempt.failure && <look.icon className="ml-1 @max-[1.2rem]:hidden size-3" />}
              <span className="@max-[2.75rem]:hidden truncate px-1.5">{text}</span>
            </span>
          );
        })}
      </span>
    </button>
  );
}

function Legend({ scale: { folds } }: { scale: Scale }): ReactNode {
  if (folds.length === 0) return null;
  return (
    <p className="flex min-h-10 shrink-0 items-center gap-2 border-t px-4 py-1 text-muted text-xs md:px-5">
      <span className="hatched h-4 w-6 shrink-0 rounded-xs border border-edge" />
      Idle time is folded: {folds.map(({ from, to }) => formatDuration(to - from)).join(', then ')}
    </p>
  );
}
