import type { ReactNode } from 'react';
import { zone } from '../../lib/preferences.ts';
import { useStore } from '../../lib/store.ts';
import { fromInputTime, TIME_INPUT, toInputTime } from '../../lib/time-input.ts';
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
  const inZone = useStore(zone);
  const choose = async (fields: TimeSpan): Promise<void> => {
    const [from, to] = [fromInputTime(fields.from, inZone), fromInputTime(fields.to, inZone)];
    if (from && to && from >= to) throw new Error('The end must come after the start.');
    onChoose({ from, to });
  };
  return (
    <FormDialog
      title="Choose a span of time"
      description={`In ${inZone === 'utc' ? 'UTC' : 'your local time'}. Either end may be left empty.`}
      submitLabel="Apply"
      onSubmit={choose}
      onClose={onClose}
    >
      <div className="grid gap-4 md:grid-cols-2">
        <TextField {...TIME_INPUT} label="From" name="from" defaultValue={toInputTime(span.from, inZone)} />
        <TextField {...TIME_INPUT} label="To" name="to" defaultValue={toInputTime(span.to, inZone)} />
      </div>
    </FormDialog>
  );
}
