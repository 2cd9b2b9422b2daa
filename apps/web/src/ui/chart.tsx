import type { ReactNode } from 'react';
import type { BarProps, TooltipContentProps } from 'recharts';
import type { Tone } from './tone.ts';

export interface Series {
  key: string;
  name: string;
  tone: Tone;
}

export const AXIS = { tickLine: false, axisLine: false, tick: { fill: 'var(--color-muted)', fontSize: 12 } };
export const CURSOR = { fill: 'var(--color-hover)' };

export function barProps({ key, name, tone }: Series): Partial<BarProps> & { 'data-tone': Tone } {
  return {
    dataKey: key,
    name,
    'data-tone': tone,
    fill: 'var(--tone-fill)',
    stackId: 'all',
    isAnimationActive: false,
    maxBarSize: 28,
  };
}

export function Swatch({ tone }: { tone: Tone }): ReactNode {
  return <span data-tone={tone} className="size-2 shrink-0 rounded-xs bg-tone-fill" />;
}

type ChartTooltipProps = Pick<TooltipContentProps, 'payload'> & {
  title: string;
  series: Series[];
  format(value: number): string;
};

export function ChartTooltip({ title, series, payload, format }: ChartTooltipProps): ReactNode {
  return (
    <div className="popover flex min-w-40 flex-col gap-0.5 px-3 py-2 text-xs">
      <p className="font-medium">{title}</p>
      {series.map(({ key, name, tone }) => (
        <p key={key} className="flex items-center gap-1.5">
          <Swatch tone={tone} />
          <span className="grow pr-4 text-muted">{name}</span>
          <span className="tabular-nums">{format(payload[0]?.payload[key] ?? 0)}</span>
        </p>
      ))}
    </div>
  );
}
