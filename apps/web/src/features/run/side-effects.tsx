import { CircleHelp, Lock, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { runTopic } from '../../api/changes.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber } from '../../lib/format.ts';
import { Badge, type Look } from '../../ui/badge.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';

const EffectsQuery = graphql(`
  query SideEffects($id: ID!) { run(id: $id) { sideEffects { nodeId status undoable summary } } }
`);

type Effect = NonNullable<ResultOf<typeof EffectsQuery>['run']>['sideEffects'][number];

const MOST_SHOWN = 12;

export function effectLook({ status, undoable }: Pick<Effect, 'status' | 'undoable'>): Look {
  if (status === 'UNDONE') return { label: 'Undone', tone: 'neutral', icon: Undo2 };
  if (status === 'STUCK') return { label: 'Undo is stuck', tone: 'bad', icon: CircleHelp };
  return undoable
    ? { label: 'Can be undone', tone: 'good', icon: Undo2 }
    : { label: 'Cannot be undone', tone: 'warn', icon: Lock };
}

/** What stays comes first, so that a long list cannot hide it. */
function rankOf({ status, undoable }: Effect): number {
  if (status === 'UNDONE') return 2;
  return undoable && status !== 'STUCK' ? 1 : 0;
}

/** What a run has done to the world, and what an abort would do about each part. */
export function SideEffects({ runId }: { runId: string }): ReactNode {
  return (
    <Loaded query={useLive(EffectsQuery, { id: runId }, [runTopic(runId)])}>
      {({ run }) => {
        const effects = (run?.sideEffects ?? []).toSorted((a, b) => rankOf(a) - rankOf(b));
        if (effects.length === 0)
          return <p className="text-muted">This run has had no side effects, so there is nothing to undo.</p>;
        const hidden = effects.slice(MOST_SHOWN);
        return (
          <ul aria-label="Side effects" className="divide-y rounded-lg border">
            {effects.slice(0, MOST_SHOWN).map((effect, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: one node may have had the same effect twice
              <li key={index} className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1 px-3 py-2">
                <span className="wrap-anywhere grow basis-48">
                  <Sentence text={effect.summary} />
                </span>
                <Badge {...effectLook(effect)} />
              </li>
            ))}
            {hidden.length > 0 && (
              <li className="px-3 py-2 text-muted">
                And {formatNumber(hidden.length)} more, of which{' '}
                {formatNumber(hidden.filter((effect) => rankOf(effect) === 0).length)} cannot be undone.
              </li>
            )}
          </ul>
        );
      }}
    </Loaded>
  );
}
