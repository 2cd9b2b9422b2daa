import clsx from 'clsx';
import {
  ChevronsDownUp,
  ChevronsUpDown,
  CornerDownRight,
  Crosshair,
  GitBranch,
  Layers,
  Plus,
  Wrench,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { groupBy, keysOf } from '../../lib/collections.ts';
import { formatNumber, plural, shorten } from '../../lib/format.ts';
import { Badge, StateIcon } from '../../ui/badge.tsx';
import { Meter } from '../../ui/meter.tsx';
import type { Tone } from '../../ui/tone.ts';
import { NODE_LOOKS, type ShownStatus } from '../../words/looks.ts';
import { type DrawnNode, isTroubled } from './drawn-node.ts';
import type { Box } from './fold.ts';
import type { NestedBox } from './nest.ts';
import { ProgressLine } from './progress.tsx';

interface GraphBoxProps {
  box: NestedBox;
  selected: boolean;
  onSelect(): void;
  onToggle(): void;
  /** The keyboard has reached it, and it may be out of view. */
  onTab(): void;
}

const LONGEST_NAME = 23;

/** A fold's title is shown whole, in a font whose letters are all this wide. */
export function widthFor({ title, members, waves, opens }: NestedBox): number {
  if (opens) return 264;
  return members.length > 1 ? Math.max(Math.ceil(title.length * 7.2) + 48, waves > 1 ? 260 : 0) : 0;
}

/** The root cause draws the eye, and what merely suffers from it does not. */
function toneOf({ status, cause, repair, progress }: DrawnNode): Tone {
  if (progress?.failed) return 'bad';
  if (cause && isTroubled(status)) return cause === 'Root cause' ? 'bad' : 'neutral';
  if (status && (isTroubled(status) || NODE_LOOKS[status].tone === 'busy')) return NODE_LOOKS[status].tone;
  return repair ? 'repair' : 'neutral';
}

function worstOf(members: DrawnNode[]): ShownStatus | undefined {
  return keysOf(NODE_LOOKS).find((state) => isTroubled(state) && members.some(({ status }) => status === state));
}

/** What its neighbours call it: the frame around it has the rest of its path. */
function nameOf({ id }: DrawnNode): string {
  return id.slice(id.lastIndexOf('/') + 1);
}

export function GraphBox(props: GraphBoxProps): ReactNode {
  const { box, onToggle, onTab } = props;
  if (!box.opens) return <BoxButton {...props} />;
  const { progress, repeats = 'item' } = box.members[0] ?? {};
  const drawn = box.inner?.flatMap(({ members }) => members).filter(({ repair }) => repair !== 'Added').length;
  return (
    <div className={clsx('relative size-full rounded-lg', box.inner && 'ring ring-edge ring-inset')}>
      <div className="relative h-13">
        <BoxButton {...props} />
        <button
          type="button"
          title={box.inner ? 'Close' : 'Open'}
          aria-label={`Inside ${box.id}`}
          aria-expanded={Boolean(box.inner)}
          onClick={onToggle}
          onKeyUp={({ key }) => key === 'Tab' && onTab()}
          className="pointer-events-auto absolute top-0 right-0 grid size-13 place-items-center rounded-lg text-muted hover:text-ink"
        >
          {box.inner ? <ChevronsDownUp /> : <ChevronsUpDown />}
        </button>
      </div>
      {drawn && progress && drawn < progress.total ? (
        <p className="absolute right-5 bottom-0.5 text-muted text-xs">
          {drawn} of {plural(progress.total, repeats)} shown
        </p>
      ) : null}
    </div>
  );
}

function BoxButton({ box, selected, onSelect, onTab }: GraphBoxProps): ReactNode {
  const node = box.members.length === 1 ? box.members[0] : undefined;
  const look = node?.status && NODE_LOOKS[node.status];
  const worst = worstOf(box.members);
  const tone = node ? toneOf(node) : worst ? NODE_LOOKS[worst].tone : 'neutral';
  const troubled = isTroubled(node?.status);
  const notTaken = node?.status === 'NOT_TAKEN';
  return (
    <button
      type="button"
      title={node?.id ?? box.title}
      aria-pressed={selected}
      data-tone={tone}
      onClick={onSelect}
      onKeyUp={({ key }) => key === 'Tab' && onTab()}
      className={clsx(
        'pointer-events-auto relative flex size-full flex-col justify-center gap-0.5 rounded-lg border px-3 text-left hover:border-wire aria-pressed:ring-2 aria-pressed:ring-ink',
        tone !== 'neutral' || troubled ? 'border-tone-fill' : 'border-edge',
        troubled && node?.cause !== 'Knock-on' ? 'bg-tone-soft' : notTaken ? 'bg-sunken text-muted' : 'bg-surface',
        box.opens && 'pr-12',
        (node?.cause === 'Knock-on' || node?.status === 'PENDING' || node?.status === 'NOT_RUN' || notTaken) &&
          'border-dashed',
        node ? 'shadow-xs' : 'shadow-[3px_3px_0_-1px_var(--color-surface),3px_3px_0_var(--color-edge)]',
      )}
    >
      <span className="flex items-center gap-1.5 whitespace-nowrap font-medium font-mono text-xs">
        {node ? look && <StateIcon {...look} /> : <Layers className="text-muted" />}
        {node ? shorten(nameOf(node), LONGEST_NAME) : box.title}
      </span>
      {node ? <NodeDetail node={node} /> : <FoldDetail {...box} />}
    </button>
  );
}

function NodeDetail({ node }: { node: DrawnNode }): ReactNode {
  const { caption, cause, repair, status, condition, progress, repeats } = node;
  const rootTone = isTroubled(status) ? 'bad' : 'neutral';
  return (
    <>
      {progress ? (
        <ProgressLine progress={progress} of={repeats} />
      ) : (
        <span className="truncate text-muted text-xs">{caption}</span>
      )}
      <span className="absolute -top-3 right-2 flex gap-1 *:h-4.5 *:ring *:ring-tone-line">
        {(status === 'STANDING' || status === 'INTERRUPTED') && <Badge {...NODE_LOOKS[status]} icon={undefined} />}
        {condition && <Badge label="If" title={condition} icon={GitBranch} />}
        {progress && progress.failed > 0 && (
          <Badge {...NODE_LOOKS.FAILED} label={`${formatNumber(progress.failed)} failed`} />
        )}
        {cause === 'Root cause' && <Badge label={cause} tone={rootTone} icon={Crosshair} />}
        {cause === 'Knock-on' && <Badge label={cause} icon={CornerDownRight} />}
        {repair && <Badge label={repair} tone="repair" icon={repair === 'Added' ? Plus : Wrench} />}
      </span>
    </>
  );
}

function FoldDetail({ members, waves }: Box<DrawnNode>): ReactNode {
  const byStatus = groupBy(members, ({ status }) => status);
  const count = (status: DrawnNode['status']): number => byStatus.get(status)?.length ?? 0;
  const depth = waves > 1 && `${plural(waves, 'wave')} · `;
  if (count(undefined) > 0)
    return (
      <span className="text-muted text-xs">
        {depth}
        {plural(members.length, 'node')}
      </span>
    );
  const named =
    worstOf(members) ??
    (['COMPLETED', 'INTERRUPTED', 'COMPENSATED', 'NOT_RUN', 'ASLEEP', 'NOT_TAKEN'] as const).find(count) ??
    'COMPLETED';
  const shown = ['COMPLETED', 'RUNNING', 'VERIFYING', 'RETRYING', 'WAITING', 'STANDING', 'FAILED'] as const;
  return (
    <span className="flex items-center gap-2 whitespace-nowrap text-muted text-xs tabular-nums">
      {depth}
      {formatNumber(count(named))} of {formatNumber(members.length)}{' '}
      {named === 'COMPLETED' ? 'done' : NODE_LOOKS[named].label.toLowerCase()}
      <Meter
        className="grow"
        total={members.length}
        parts={shown.map((status) => ({ tone: NODE_LOOKS[status].tone, value: count(status) }))}
      />
    </span>
  );
}
