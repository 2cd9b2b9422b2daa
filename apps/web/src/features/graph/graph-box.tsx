import clsx from 'clsx';
import { CornerDownRight, Crosshair, Layers, Plus, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { groupBy, keysOf } from '../../lib/collections.ts';
import { formatNumber, plural, shorten } from '../../lib/format.ts';
import { Badge, StateIcon } from '../../ui/badge.tsx';
import { Meter } from '../../ui/meter.tsx';
import type { Tone } from '../../ui/tone.ts';
import { NODE_LOOKS } from '../../words/looks.ts';
import { type DrawnNode, isTroubled } from './drawn-node.ts';
import type { Box } from './fold.ts';

interface GraphBoxProps {
  box: Box<DrawnNode>;
  selected: boolean;
  onSelect(): void;
  /** The keyboard has reached it, and it may be out of view. */
  onTab(): void;
}

/** The root cause draws the eye, and what merely suffers from it does not. */
function toneOf({ status, cause, repair }: DrawnNode): Tone {
  if (cause && isTroubled(status)) return cause === 'Root cause' ? 'bad' : 'neutral';
  if (status && (isTroubled(status) || NODE_LOOKS[status].tone === 'busy')) return NODE_LOOKS[status].tone;
  return repair ? 'repair' : 'neutral';
}

export function GraphBox({ box, selected, onSelect, onTab }: GraphBoxProps): ReactNode {
  const node = box.members.length === 1 ? box.members[0] : undefined;
  const look = node?.status && NODE_LOOKS[node.status];
  const tone = node ? toneOf(node) : 'neutral';
  const troubled = isTroubled(node?.status);
  return (
    <button
      type="button"
      title={box.title}
      aria-pressed={selected}
      data-tone={tone}
      onClick={onSelect}
      onKeyUp={({ key }) => key === 'Tab' && onTab()}
      className={clsx(
        'pointer-events-auto relative flex size-full flex-col justify-center gap-0.5 rounded-lg border px-3 text-left hover:border-wire aria-pressed:ring-2 aria-pressed:ring-ink',
        tone !== 'neutral' || troubled ? 'border-tone-fill' : 'border-edge',
        troubled && node?.cause !== 'Knock-on' ? 'bg-tone-soft' : 'bg-surface',
        (node?.cause === 'Knock-on' || node?.status === 'PENDING') && 'border-dashed',
        node ? 'shadow-xs' : 'shadow-[3px_3px_0_-1px_var(--color-surface),3px_3px_0_var(--color-edge)]',
      )}
    >
      <span className="flex items-center gap-1.5 whitespace-nowrap font-medium font-mono text-xs ">
        {node ? look && <StateIcon {...look} /> : <Layers className="text-muted" />}
        {shorten(box.title, 23)}
      </span>
      {node ? <NodeDetail node={node} /> : <FoldDetail members={box.members} />}
    </button>
  );
}

function NodeDetail({ node: { caption, cause, repair, status } }: { node: DrawnNode }): ReactNode {
  const rootTone = isTroubled(status) ? 'bad' : 'neutral';
  return (
    <>
      <span className="truncate text-muted text-xs">{caption}</span>
      <span className="absolute -top-3 right-2 flex gap-1 *:h-4.5 *:ring *:ring-tone-line">
        {cause === 'Root cause' && <Badge label={cause} tone={rootTone} icon={Crosshair} />}
        {cause === 'Knock-on' && <Badge label={cause} icon={CornerDownRight} />}
        {repair && <Badge label={repair} tone="repair" icon={repair === 'Added' ? Plus : Wrench} />}
      </span>
    </>
  );
}

function FoldDetail({ members }: { members: DrawnNode[] }): ReactNode {
  const byStatus = groupBy(members, ({ status }) => status);
  const count = (status: DrawnNode['status']): number => byStatus.get(status)?.length ?? 0;
  if (count(undefined) > 0) return <span className="text-muted text-xs">{plural(members.length, 'node')}</span>;
  const worst = keysOf(NODE_LOOKS).find((status) => isTroubled(status) && count(status) > 0);
  const shown = ['COMPLETED', 'RUNNING', 'VERIFYING', 'RETRYING', 'WAITING', 'FAILED'] as const;
  return (
    <span className="flex items-center gap-2 whitespace-nowrap text-muted text-xs tabular-nums">
      {formatNumber(count(worst ?? 'COMPLETED'))} of {formatNumber(members.length)}{' '}
      {worst ? NODE_LOOKS[worst].label.toLowerCase() : 'done'}
      <Meter
        className="grow"
        total={members.length}
        parts={shown.map((status) => ({ tone: NODE_LOOKS[status].tone, value: count(status) }))}
      />
    </span>
  );
}
