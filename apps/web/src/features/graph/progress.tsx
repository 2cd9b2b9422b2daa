import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { formatNumber, plural } from '../../lib/format.ts';
import { Meter } from '../../ui/meter.tsx';

export const ProgressFragment = graphql(`fragment Progress on Progress { total done skipped running waiting failed }`);

export type Progress = ResultOf<typeof ProgressFragment>;

/** Items have a bar. Rounds have none, as nobody knows how many there will be. */
export function ProgressLine({ progress, of }: { progress: Progress; of?: 'item' | 'round' }): ReactNode {
  const { total, done, skipped, running, waiting, failed } = progress;
  return (
    <span className="flex items-center gap-2 whitespace-nowrap text-muted text-xs tabular-nums">
      {of === 'round' ? (
        plural(total, 'round')
      ) : (
        <>
          {formatNumber(done)} of {formatNumber(total)} done
          <Meter
            className="grow"
            total={total}
            parts={[
              { tone: 'good', value: done },
              { tone: 'neutral', value: skipped + waiting },
              { tone: 'busy', value: running },
              { tone: 'bad', value: failed },
            ]}
          />
        </>
      )}
    </span>
  );
}
