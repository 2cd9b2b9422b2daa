import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Tone } from './tone.ts';

interface MeterProps {
  total: number;
  parts: { tone: Tone; value: number }[];
  className?: string;
}

/** A bar that repeats figures given in text beside it. */
export function Meter({ total, parts, className }: MeterProps): ReactNode {
  return (
    <span aria-hidden className={clsx('flex h-1.5 gap-px overflow-hidden rounded-full bg-line', className)}>
      {parts
        .filter((part) => part.value > 0)
        .map(({ tone, value }, index) => (
          <span
            // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place
            key={index}
            data-tone={tone}
            className="min-w-0.5 bg-tone-fill"
            style={{ width: `${(100 * value) / total}%` }}
          />
        ))}
    </span>
  );
}
