import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Palette } from './palette.tsx';

export function PaletteButton(): ReactNode {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const toggle = (event: KeyboardEvent): void => {
      if (event.key !== 'k' || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setOpen((wasOpen) => !wasOpen);
    };
    addEventListener('keydown', toggle);
    return () => removeEventListener('keydown', toggle);
  }, []);
  return (
    <>
      <button
        type="button"
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
        className="flex h-8 shrink-0 items-center gap-2.5 rounded-md border bg-surface px-2.5 text-muted hover:border-edge max-md:h-10"
      >
        <Search />
        Go to…
        <kbd className="ml-auto font-sans text-xs max-md:hidden">
          {navigator.userAgent.includes('Mac') ? '⌘K' : 'Ctrl K'}
        </kbd>
      </button>
      {open && <Palette onClose={() => setOpen(false)} />}
    </>
  );
}
