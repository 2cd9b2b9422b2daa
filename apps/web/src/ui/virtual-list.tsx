import { useVirtualizer } from '@tanstack/react-virtual';
import clsx from 'clsx';
import { type ReactNode, useEffect, useRef } from 'react';

interface VirtualListProps {
  label: string;
  count: number;
  rowHeight: number;
  row(index: number): ReactNode;
  /** Told which rows are drawn. */
  onRange?(first: number, last: number): void;
  /** A row to bring into view. */
  reveal?: number;
  className?: string;
}

export function VirtualList({ label, count, rowHeight, row, onRange, reveal, className }: VirtualListProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
    useFlushSync: false,
  });
  const items = list.getVirtualItems();
  const first = items[0]?.index ?? 0;
  const last = items.at(-1)?.index ?? 0;
  useEffect(() => onRange?.(first, last), [onRange, first, last]);
  useEffect(() => {
    if (reveal !== undefined) list.scrollToIndex(reveal);
  }, [list, reveal]);
  return (
    <div
      ref={scroller}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
      tabIndex={0}
      className={clsx('grow overflow-y-auto -outline-offset-2 contain-strict', className)}
    >
      <ol aria-label={label} className="relative" style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start }) => (
          <li
            key={index}
            aria-setsize={count}
            aria-posinset={index + 1}
            className="absolute inset-x-0"
            style={{ top: start, height: rowHeight }}
          >
            {row(index)}
          </li>
        ))}
      </ol>
    </div>
  );
}
