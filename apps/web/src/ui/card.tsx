import clsx from 'clsx';
import type { ReactNode } from 'react';

interface SectionProps {
  title: string;
  note?: ReactNode;
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, note, aside, className, children }: SectionProps): ReactNode {
  return (
    <section aria-label={title} className={clsx('flex min-w-0 flex-col overflow-hidden rounded-lg border', className)}>
      <header className="flex min-h-11 flex-wrap items-center gap-x-2 border-b px-4 py-1.5">
        <h2 className="font-semibold">{title}</h2>
        {note && <p className="text-muted text-xs">{note}</p>}
        {aside && <div className="ml-auto flex items-center gap-2 text-xs">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

/** A titled part of a detail view. */
export function Section({ title, note, aside, className, children }: SectionProps): ReactNode {
  return (
    <section className={clsx('flex min-w-0 flex-col gap-2', className)}>
      <header className="flex flex-wrap items-baseline gap-x-2">
        <h3 className="font-semibold">{title}</h3>
        {note && <p className="text-muted text-xs">{note}</p>}
        {aside && <div className="ml-auto text-xs">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

/** Labelled values, side by side. Those with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="flex flex-wrap gap-x-7 gap-y-2">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label} className="min-w-0">
            <dt className="text-muted text-xs">{label}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
