import clsx from 'clsx';
import { X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Button } from '../../ui/button.tsx';

interface SidePanelProps {
  label: string;
  title: ReactNode;
  /** For what is read at length. */
  wide?: boolean;
  onClose?(): void;
  children: ReactNode;
}

/** Beside a view of the run, or below it on a narrow screen. */
export function SidePanel({ label, title, wide, onClose, children }: SidePanelProps): ReactNode {
  const panel = useRef<HTMLElement>(null);
  const opened = Boolean(onClose);
  useEffect(() => {
    if (opened) panel.current?.querySelector('header')?.scrollIntoView({ block: 'nearest' });
  }, [opened]);
  return (
    <section
      ref={panel}
      aria-label={label}
      className={clsx(
        'flex min-h-0 shrink-0 flex-col max-md:border-t md:border-l',
        wide ? 'md:w-3/5 md:max-w-180' : 'md:w-2/5 md:max-w-104',
      )}
    >
      <header className="flex min-h-11 shrink-0 scroll-mb-72 items-center gap-2 border-b py-1 pr-2 pl-4 md:scroll-mb-0 md:pl-5">
        <h2 className="wrap-anywhere grow font-semibold">{title}</h2>
        {onClose && <Button variant="quiet" icon={X} aria-label="Close the panel" onClick={onClose} />}
      </header>
      {children}
    </section>
  );
}

export function WithPanel({ panel, children }: { panel: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-0 grow max-md:flex-col">
      <div className="flex min-w-0 grow flex-col max-md:min-h-112">{children}</div>
      {panel}
    </div>
  );
}
