import { ToggleGroup } from 'radix-ui';
import type { ReactNode } from 'react';
import { keysOf } from '../lib/collections.ts';

interface SegmentedProps<T extends string> {
  label: string;
  value: T;
  options: Record<T, string>;
  onChange(value: NoInfer<T>): void;
}

export function Segmented<T extends string>({ label, value, options, onChange }: SegmentedProps<T>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as T)}
      className="inline-flex w-fit shrink-0 rounded-md bg-hover p-0.5"
    >
      {keysOf(options).map((option) => (
        <ToggleGroup.Item
          key={option}
          value={option}
          className="h-6 whitespace-nowrap rounded px-2.5 font-medium text-muted text-xs hover:text-ink aria-checked:bg-surface aria-checked:text-ink aria-checked:shadow-xs aria-checked:ring aria-checked:ring-edge max-md:h-8"
        >
          {options[option]}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
