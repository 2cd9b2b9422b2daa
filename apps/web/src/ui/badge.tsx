import { FlaskConical, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './tone.ts';

/** How a state looks. The icon and the label say all that the colour says. */
export interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

export function Badge({ label, tone = 'neutral', icon: Icon, title }: Partial<Look> & { title?: string }): ReactNode {
  return (
    <span
      data-tone={tone}
      title={title}
      className="inline-flex h-5 max-w-full shrink-0 items-center gap-1 whitespace-nowrap rounded bg-tone-soft px-1.5 font-medium font-sans text-tone text-xs"
    >
      {Icon && <Icon className="size-3" />}
      <span className="truncate">{label}</span>
    </span>
  );
}

export function StateIcon({ label, tone, icon: Icon }: Look): ReactNode {
  return <Icon data-tone={tone} role="img" aria-label={label} className="text-tone" />;
}

export function State({ label, tone, icon: Icon }: Look): ReactNode {
  return (
    <span data-tone={tone} className="inline-flex items-center gap-1.5 whitespace-nowrap font-medium text-tone">
      <Icon />
      {label}
    </span>
  );
}

export function SimulatedBadge(): ReactNode {
  return (
    <Badge icon={FlaskConical} label="Simulated" title="A simulator answers for this provider, not a real model." />
  );
}
