import { memo, type ReactNode } from 'react';
import { formatNumber } from '../../../lib/format.ts';
import { useUrl } from '../../../lib/url.ts';
import { Sentence } from '../../../ui/sentence.tsx';
import { ClockTime } from '../../../ui/time.tsx';
import { describeEvent, eventTitle, toneOf } from './describe-event.ts';
import type { RunEvent } from './event-pages.ts';

export const EVENT_ROW_HEIGHT = 30;

export const EventRow = memo(function EventRow({
  seq,
  event,
  selected,
}: {
  seq: number;
  event?: RunEvent | null;
  selected: boolean;
}): ReactNode {
  const url = useUrl();
  const { nodeId, detail = '' } = describeEvent(event?.data);
  const tone = event && toneOf(event.type);
  return (
    <button
      type="button"
      aria-pressed={selected}
      onClick={() => url.go({ event: seq })}
      className="flex size-full items-center gap-4 border-b pr-4 text-left -outline-offset-2 hover:bg-sunken aria-pressed:bg-hover"
    >
      <span className="w-14 shrink-0 text-right text-muted text-xs tabular-nums">{formatNumber(seq)}</span>
      {event === undefined && <span className="h-3 w-1/3 rounded bg-hover" />}
      {event === null && <span className="text-muted">Removed by compaction</span>}
      {event && (
        <>
          <span className="@max-lg:hidden text-muted text-xs">
            <ClockTime at={event.at} />
          </span>
          <span data-tone={tone} className="w-36 shrink-0 truncate font-medium data-tone:text-tone">
            {eventTitle(event)}
          </span>
          <span className="w-40 @2xl:shrink-0 truncate font-mono text-xs">{nodeId}</span>
          <span className="@max-2xl:hidden truncate text-muted">
            <Sentence text={detail} />
          </span>
        </>
      )}
    </button>
  );
});
