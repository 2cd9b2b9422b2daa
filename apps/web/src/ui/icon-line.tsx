import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

export function IconLine({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <p className="flex gap-1.5">
      <Icon className="mt-0.75 text-muted" />
      <span className="wrap-anywhere min-w-0">{children}</span>
    </p>
  );
}
