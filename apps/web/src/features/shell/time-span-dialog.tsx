import type { ReactNode } from 'react';
import { zone } from '../../lib/preferences.ts';
import { useStore } from '../../lib/store.ts';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';

export interface TimeSpan {
  from?: string;
  to?: string;
}

interface TimeSpanDialogProps {
  span: TimeSpan;
  onChoose(span: TimeSpan): void;
  onClose(): void;
}

/** Its fields are in the zone that the console shows times in. */
export function TimeSpanDialog({ span, onChoose, onClose }: TimeSpanDialogProps): ReactNode {
  const utc = useStore(zone) === 'utc';
  const typed = (at?: string): string | undefined =>
    at && new Date(Date.parse(at) - (utc ? 0 : new Date(at).getTimezoneOffset() * 60_000)).toISOString().slice(0, 16);
  const exact = (text?: string): string | undefined => text && new Date(utc ? `${text}Z` : text).toISOString();
  const choose = async (fields: TimeSpan): Promise<void> => {
    const [from, to] = [exact(fields.from), exact(fields.to)];
    if (from && to && from >= to) throw new Error('The end must come after the start.');
    onChoose({ from, to });
  };
  const field = { type: 'datetime-local', max: '9999-12-30T00:00' };
  return (
    <FormDialog
      title="Choose a span of time"
      description={`In ${utc ? 'UTC' : 'your local time'}. Either end may be left empty.`}
      submitLabel="Apply"
      onSubmit={choose}
      onClose={onClose}
    >
      <div className="grid gap-4 md:grid-cols-2">
        <TextField {...field} label="From" name="from" defaultValue={typed(span.from)} />
        <TextField {...field} label="To" name="to" defaultValue={typed(span.to)} />
      </div>
    </FormDialog>
  );
}
