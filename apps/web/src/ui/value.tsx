import type { ReactNode } from 'react';
import { formatNumber } from '../lib/format.ts';
import { printJson } from '../lib/json.ts';
import { CopyButton } from './copy-button.tsx';

// An output may be megabytes, which would take a browser seconds to lay out.
const SHOWN_CHARACTERS = 20_000;

/** Any JSON value, always as text. */
export function Value({ value, label }: { value: unknown; label: string }): ReactNode {
  const text = typeof value === 'string' ? value : printJson(value);
  const hidden = text.length - SHOWN_CHARACTERS;
  return (
    <div className="relative min-w-0 rounded-md border bg-sunken">
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        className="wrap-anywhere max-h-72 min-h-9 overflow-auto whitespace-pre-wrap py-2 pr-10 pl-3 font-mono text-xs"
      >
        {text.slice(0, SHOWN_CHARACTERS) || <span className="text-muted">Empty text</span>}
      </pre>
      {hidden > 0 && (
        <p className="border-t px-3 py-1 text-muted text-xs">
          Copy it for the other {formatNumber(hidden)} characters.
        </p>
      )}
      <div className="absolute top-0 right-1 md:top-1">
        <CopyButton text={text} label={`Copy ${label}`} />
      </div>
    </div>
  );
}
