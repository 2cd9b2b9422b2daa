import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

interface DisclosureProps {
  label: string;
  startsOpen?: boolean;
  children: ReactNode;
}

export function Disclosure({ label, startsOpen = false, children }: DisclosureProps): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details open={open} className="min-w-0" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex min-h-6 w-fit list-none items-center gap-1 rounded text-muted text-xs hover:text-ink">
        <ChevronRight className={open ? 'rotate-90' : ''} />
        {label}
      </summary>
      {open && <div className="mt-1.5 flex flex-col gap-3">{children}</div>}
    </details>
  );
}
