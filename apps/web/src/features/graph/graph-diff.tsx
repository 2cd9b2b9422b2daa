import clsx from 'clsx';
import { type ReactNode, useMemo } from 'react';
import { graphql } from '../../api/graphql.ts';
import { plural, shorten } from '../../lib/format.ts';
import { Sentence, Sentences } from '../../ui/sentence.tsx';
import type { Tone } from '../../ui/tone.ts';
import { DefinitionFragment, methodOf } from './definition.ts';
import { type Diff, type DiffChange, type DiffNode, describeDiff, sideOf } from './diff.ts';
import { GraphEdge } from './edge.tsx';
import { type Box, fold } from './fold.ts';
import { layOut } from './layout.ts';

export const GraphDiffFragment = graphql(
  `fragment GraphDiff on GraphDiff {
    before { ...Definition prompt restatement }
    after { ...Definition prompt restatement }
  }`,
  [DefinitionFragment],
);

const BOX = { width: 168, height: 42 };
const GAP = { width: 12, height: 30 };

const CHANGES: Record<DiffChange, { tone: Tone; sign: string }> = {
  added: { tone: 'good', sign: '+' },
  removed: { tone: 'bad', sign: '−' },
  changed: { tone: 'repair', sign: '~' },
  same: { tone: 'neutral', sign: '' },
};

export function GraphDiff({ diff }: { diff: Diff }): ReactNode {
  const sentences = describeDiff(diff);
  if (sentences.length === 0) return <p className="text-muted">The graph stays as it is.</p>;
  return (
    <figure aria-label="Graph diff" className="overflow-hidden rounded-lg border">
      <div className="flex flex-wrap gap-px bg-line">
        <Side diff={diff} side="before" />
        <Side diff={diff} side="after" />
      </div>
      <figcaption className="border-t bg-surface px-3 py-2">
        {sentences.length > 1 ? <Sentences texts={sentences} /> : <Sentence text={sentences.join()} />}
      </figcaption>
    </figure>
  );
}

function Side({ diff, side }: { diff: Diff; side: keyof Diff }): ReactNode {
  const boxes = useMemo(() => fold(sideOf(diff, side), (node) => Number(node.change === 'changed')), [diff, side]);
  const { width, height, places, edges } = useMemo(() => layOut(boxes, BOX, GAP), [boxes]);
  const isOwn = (from: string, to: string): boolean => {
    const sources = new Set(boxes.find(({ id }) => id === from)?.members.map(({ id }) => id));
    return boxes.some(
      ({ id, members }) => id === to && members.some(({ ownNeeds }) => ownNeeds.some((need) => sources.has(need))),
    );
  };
  const title = side === 'before' ? 'Before' : 'After';
  return (
    <div
      className="flex min-w-0 grow flex-col gap-1 bg-sunken px-3 pt-2 pb-4"
      style={{ flexBasis: Math.max(width * 0.85, BOX.width) + 24 }}
    >
      <p className="font-medium text-muted text-xs">{title}</p>
      {boxes.length === 0 ? (
        <p className="m-auto text-muted text-xs">Not in the graph</p>
      ) : (
        <svg
          role="img"
          aria-label={`${title}: ${boxes.map((box) => box.title).join(', ')}`}
          viewBox={`-1 -1 ${width + 2} ${height + 2}`}
          width={width + 2}
          className="m-auto max-w-full"
        >
          {edges.map(({ from, to, path }) => (
            <GraphEdge
              key={path}
              path={path}
              tone={isOwn(from, to) ? CHANGES[side === 'before' ? 'removed' : 'added'].tone : 'neutral'}
            />
          ))}
          {boxes.map((box) => (
            <g key={box.id} transform={`translate(${places.get(box.id)?.x} ${places.get(box.id)?.y})`}>
              <DiffBox box={box} />
            </g>
          ))}
        </svg>
      )}
    </div>
  );
}

function DiffBox({ box: { title, members } }: { box: Box<DiffNode> }): ReactNode {
  const { change = 'same', definition } = members[0] ?? {};
  const { tone, sign } = CHANGES[change];
  const caption = members.length > 1 ? plural(members.length, 'node') : definition && methodOf(definition);
  return (
    <g data-tone={tone}>
      <title>{title}</title>
      <rect {...BOX} rx={6} className={clsx(sign ? 'fill-tone-soft stroke-tone-fill' : 'fill-surface stroke-edge')} />
      <text x={10} y={caption ? 18 : 25} className="fill-ink font-medium font-mono text-xs">
        {sign && <tspan className="fill-tone">{sign} </tspan>}
        {shorten(title, sign ? 19 : 21)}
      </text>
      <text x={10} y={33} fontSize={11} className="fill-muted">
        {caption && shorten(caption, 27)}
      </text>
    </g>
  );
}
