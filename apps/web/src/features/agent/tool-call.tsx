import { Ban, CornerDownRight, Hand } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { filesIn } from '../../lib/files.ts';
import { formatNumber } from '../../lib/format.ts';
import { isRecord, stringifyJson } from '../../lib/json.ts';
import { runHref } from '../../lib/url.ts';
import { type Look, State } from '../../ui/badge.tsx';
import { Cost } from '../../ui/cost.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { FileChips } from '../../ui/file-chips.tsx';
import { Link } from '../../ui/link.tsx';
import { Elapsed } from '../../ui/time.tsx';
import { Value } from '../../ui/value.tsx';
import { ESCALATION_LOOKS, NODE_LOOKS } from '../../words/looks.ts';
import { NodeStateFragment, stateIn } from '../run/node-state.ts';
import { type ConversationRun, Decisions } from './decisions.tsx';
import { LiveText } from './live-text.tsx';

export const ToolCallFragment = graphql(
  `fragment ToolCall on ToolCall {
    name tool arguments edits result error condensedTo costUsd costKnown
    node { ...NodeState startedAt finishedAt }
  }`,
  [NodeStateFragment],
);

type Call = ResultOf<typeof ToolCallFragment>;

const MOST_BRIEF = 240;

const clip = (text: string): string => (text.length > MOST_BRIEF ? `${text.slice(0, MOST_BRIEF)}…` : text);

/** A value on a line or two. A file is left to its chip. */
function briefOf(value: unknown): string {
  if (typeof value === 'string') return clip(value);
  if (!isRecord(value)) return clip(stringifyJson(value));
  if (value.$file && filesIn(value).length > 0) return '';
  const fields = Object.entries(value).map(([key, field]) => `${key}: ${stringifyJson(field)}`);
  return clip(fields.join(', '));
}

function lookOf({ node }: Call, run: ConversationRun): Look {
  if (!node) return { label: 'Not run', tone: 'neutral', icon: Ban };
  if (node.skipReason === 'REJECTED') return { label: 'Rejected', tone: 'neutral', icon: Ban };
  if (node.skipReason === 'FAILED') return NODE_LOOKS.FAILED;
  const open = run.escalations.find(({ nodeId, status }) => nodeId === node.id && status === 'OPEN');
  if (open?.kind === 'APPROVAL') return { ...ESCALATION_LOOKS.APPROVAL, label: 'Needs approval', tone: 'warn' };
  return NODE_LOOKS[stateIn(run)(node)];
}

export function ToolCall({ call, run }: { call: Call; run: ConversationRun }): ReactNode {
  const { name, tool, edits, result, error, condensedTo, costUsd, costKnown, node } = call;
  const hasResult = result !== null || node?.status === 'COMPLETED';
  const [asked, answered] = useMemo(() => [briefOf(call.arguments), briefOf(result)], [call.arguments, result]);
  return (
    <li aria-label={`Call of ${tool ?? name}`} className="flex min-w-0 flex-col gap-1.5 px-3 py-2">
      <div className="flex flex-wrap items-center gap-x-2 text-xs">
        {node ? (
          <Link href={runHref(run.id, node.id)} className="link wrap-anywhere py-0.75 font-medium font-mono">
            {tool}
          </Link>
        ) : (
          <span className="wrap-anywhere font-medium font-mono">{clip(name)}</span>
        )}
        <span className="ml-auto flex items-center gap-2 text-muted">
          {(costUsd > 0 || !costKnown) && <Cost usd={costUsd} known={costKnown} />}
          {node?.startedAt && node.finishedAt && <Elapsed from={node.startedAt} to={node.finishedAt} />}
          <State {...lookOf(call, run)} />
        </span>
      </div>
      {asked && <p className="wrap-anywhere line-clamp-3 font-mono text-xs">{asked}</p>}
      {node && <Decisions run={run} nodeId={node.id} />}
      {edits !== null && (
        <Line icon={<Hand />}>
          Changed by its approver to <span className="font-mono text-ink">{briefOf(edits)}</span>
        </Line>
      )}
      {node && !hasResult && <LiveText nodeId={node.id} />}
      {error !== null && <Line icon={<CornerDownRight />}>The model was told: {clip(error)}</Line>}
      {hasResult && answered && (
        <Line icon={<CornerDownRight role="img" aria-label="Result" />}>
          <span className="font-mono">{answered}</span>
        </Line>
      )}
      <FileChips value={result} />
      {condensedTo !== null && (
        <p className="text-muted text-xs">
          Condensed: the model is now sent its first {formatNumber(condensedTo)} characters.
        </p>
      )}
      {[asked, answered, clip(error ?? '')].some((text) => text.length > MOST_BRIEF / 3) && (
        <Disclosure label="In full">
          <Value label="the arguments" value={call.arguments} />
          {(hasResult || error !== null) && <Value label="the result" value={error ?? result} />}
        </Disclosure>
      )}
    </li>
  );
}

function Line({ icon, children }: { icon: ReactNode; children: ReactNode }): ReactNode {
  return (
    <p className="flex gap-1.5 text-muted text-xs *:first:mt-0.5">
      {icon}
      <span className="wrap-anywhere line-clamp-3 min-w-0">{children}</span>
    </p>
  );
}
