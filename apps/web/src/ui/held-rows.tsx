import { ArrowUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { holdOrder } from '../lib/hold-order.ts';

interface HeldRowsProps<T> {
  rows: readonly T[];
  /** Names the list, as by its filter. Rows are not held from one list into another. */
  of?: string;
  /** `gone` has the ids of held rows that have left the list. What they say may no longer be true. */
  children(rows: readonly T[], gone: ReadonlySet<string>): ReactNode;
}

/** Keeps a live list from moving under the pointer. Its rows still update in place. */
export function HeldRows<T extends { id: string }>({ rows, of, children }: HeldRowsProps<T>): ReactNode {
  const [hold, setHold] = useState<{ rows?: readonly T[]; of?: string }>({});
  const held = hold.of === of ? hold.rows : undefined;
  const setHeld = (kept?: readonly T[]): void => setHold({ rows: kept, of });
  const shown = held ? holdOrder(held, rows) : { rows, waiting: 0 };
  const current = new Set(rows.map(({ id }) => id));
  const gone = new Set(shown.rows.map(({ id }) => id).filter((id) => !current.has(id)));
  return (
    <div
      className="relative"
      onPointerMove={(event) => event.pointerType === 'mouse' && !held && rows.length > 0 && setHeld(rows)}
      onPointerLeave={() => setHeld(undefined)}
      onKeyDownCapture={() => setHeld(undefined)}
    >
      {shown.waiting > 0 && (
        <div className="sticky top-1 z-20 flex h-0 justify-center">
          <button
            type="button"
            onClick={() => setHeld(rows)}
            className="mt-1 flex h-6 items-center gap-1 rounded-full bg-ink px-2.5 font-medium text-surface text-xs shadow-md"
          >
            <ArrowUp /> Show {shown.waiting} new
          </button>
        </div>
      )}
      {children(shown.rows, gone)}
    </div>
  );
}
