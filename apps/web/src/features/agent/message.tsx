import type { ReactNode } from 'react';
import { Value } from '../../ui/value.tsx';

const MOST_PROSE = 2000;

/** What someone said, as prose. A long text goes in a box that scrolls. `label` says what it is, as in "the prompt". */
export function Prose({ text, label }: { text: string; label: string }): ReactNode {
  if (text.length > MOST_PROSE) return <Value label={label} value={text} />;
  return <p className="wrap-anywhere whitespace-pre-wrap">{text.trim()}</p>;
}

/** What a model was told. */
export function Message({ from, text, children }: { from: string; text: string; children?: ReactNode }): ReactNode {
  return (
    <div className="flex min-w-0 flex-col gap-1 rounded-lg bg-hover px-3 py-2">
      <p className="text-muted text-xs">{from}</p>
      <Prose text={text} label="the message" />
      {children}
    </div>
  );
}
