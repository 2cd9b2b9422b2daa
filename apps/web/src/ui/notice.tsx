import { CircleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './tone.ts';

interface NoticeProps {
  tone: Tone;
  icon?: LucideIcon;
  action?: ReactNode;
  role?: 'alert' | 'status';
  children: ReactNode;
}

export function Notice({ tone, icon: Icon = CircleAlert, action, role, children }: NoticeProps): ReactNode {
  return (
    <div
      role={role}
      data-tone={tone}
      className="flex flex-wrap items-center justify-end gap-x-4 gap-y-2 rounded-lg border border-tone-line bg-tone-soft px-3 py-2"
    >
      <div className="flex min-w-0 grow basis-56 gap-2">
        <Icon className="mt-0.75 text-tone" />
        <div className="wrap-anywhere min-w-0">{children}</div>
      </div>
      {action}
    </div>
  );
}
