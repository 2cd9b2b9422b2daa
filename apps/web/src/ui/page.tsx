import type { ReactNode } from 'react';
import { useUrl } from '../lib/url.ts';
import { useKeptScroll } from '../lib/use-kept-scroll.ts';

interface PageProps {
  title: string;
  /** Stands for the title in the header. */
  heading?: ReactNode;
  note?: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, heading, note, actions, children }: PageProps): ReactNode {
  return (
    <>
      <title>{`${title} · Reweave`}</title>
      <header className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-3 gap-y-1 border-b px-4 py-1.5 md:px-5">
        {heading ?? <h1 className="font-semibold text-base tracking-tight">{title}</h1>}
        {note && <p className="text-muted max-lg:hidden">{note}</p>}
        <div className="ml-auto flex flex-wrap items-center gap-2 empty:hidden">{actions}</div>
      </header>
      {children}
    </>
  );
}

/** The part of a page that scrolls. */
export function PageBody({ children }: { children: ReactNode }): ReactNode {
  return (
    <div
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
      tabIndex={0}
      className="relative flex min-h-0 min-w-0 grow flex-col gap-4 p-4 -outline-offset-2 *:shrink-0 md:overflow-y-auto md:p-5"
    >
      {children}
    </div>
  );
}

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-11 shrink-0 flex-wrap items-center gap-2 border-b px-4 py-2 md:px-5">{children}</div>
  );
}

/** A list that scrolls from edge to edge, and starts at its top on each of its pages. Back finds it where it was. */
export function ListBody({ children }: { children: ReactNode }): ReactNode {
  return <Scroller key={useUrl().get('page')}>{children}</Scroller>;
}

function Scroller({ children }: { children: ReactNode }): ReactNode {
  return (
    <div
      ref={useKeptScroll()}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
      tabIndex={0}
      className="relative min-h-0 grow -outline-offset-2 md:overflow-y-auto"
    >
      {children}
    </div>
  );
}
