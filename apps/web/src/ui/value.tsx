import clsx from 'clsx';
import { Maximize2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatNumber } from '../lib/format.ts';
import { printJson } from '../lib/json.ts';
import { CopyButton } from './copy-button.tsx';
import { Dialog } from './dialog.tsx';
import { DialogButton } from './dialog-button.tsx';
import { FileChips } from './file-chips.tsx';

// An output may be megabytes, which would take a browser seconds to lay out.
const SHOWN_CHARACTERS = 20_000;

interface ValueProps {
  value: unknown;
  /** What it is, as in "Copy the output". */
  label: string;
  /** For a log: it shows its end, and stays there as it grows. */
  fromEnd?: boolean;
}

/** Any JSON value, always as text, under the files that it holds. A long one opens whole in a dialog. */
export function Value({ value, label, fromEnd }: ValueProps): ReactNode {
  const text = typeof value === 'string' ? value : printJson(value);
  const shown = fromEnd ? text.slice(-SHOWN_CHARACTERS) : text.slice(0, SHOWN_CHARACTERS);
  const hidden = text.length - shown.length;
  const isLong = shown.length > 400 || shown.split('\n').length > 10;
  const whole = (close: () => void): ReactNode => (
    <Dialog wide title={`All of ${label}`} description={`${formatNumber(text.length)} characters`} onClose={close}>
      <div className="p-5">
        <Text text={text} label={label} fromEnd={fromEnd} className="max-h-[65vh]" />
      </div>
    </Dialog>
  );
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <FileChips value={value} />
      <Text text={text} shown={shown} label={label} fromEnd={fromEnd} className="max-h-72">
        {isLong && <DialogButton variant="quiet" icon={Maximize2} aria-label={`Open ${label}`} dialog={whole} />}
      </Text>
      {hidden > 0 && (
        <p className="text-muted text-xs">
          Open or copy it for the {fromEnd ? 'earlier' : 'other'} {formatNumber(hidden)} characters.
        </p>
      )}
    </div>
  );
}

interface TextProps extends Omit<ValueProps, 'value'> {
  text: string;
  shown?: string;
  className: string;
  /** Buttons to go below the one that copies. */
  children?: ReactNode;
}

function Text({ text, shown = text, label, fromEnd, className, children }: TextProps): ReactNode {
  return (
    <div className="relative min-w-0 rounded-md border bg-sunken">
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        className={clsx(
          'wrap-anywhere min-h-9 overflow-auto whitespace-pre-wrap py-2 pr-10 pl-3 font-mono text-xs',
          // A reversed column scrolls from its end.
          fromEnd && 'flex flex-col-reverse',
          className,
        )}
      >
        {shown ? <span>{shown}</span> : <span className="text-muted">Empty text</span>}
      </pre>
      <div className="absolute top-0 right-1 flex flex-col md:top-1">
        <CopyButton text={text} label={`Copy ${label}`} />
        {children}
      </div>
    </div>
  );
}
