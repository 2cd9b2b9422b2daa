import { type ReactNode, useState } from 'react';
import { Button } from './button.tsx';
import { Dialog, type DialogProps } from './dialog.tsx';
import { Notice } from './notice.tsx';
import { Sentence } from './sentence.tsx';

interface FormDialogProps extends DialogProps {
  submitLabel: string;
  danger?: boolean;
  disabled?: boolean;
  /** The dialog closes when this succeeds. If it throws, the dialog says why and keeps what was typed. */
  onSubmit(fields: Record<string, string | undefined>): Promise<unknown>;
}

export function FormDialog({
  submitLabel,
  danger,
  disabled,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const submit = (form: HTMLFormElement): void => {
    const fields = Object.fromEntries(
      [...new FormData(form)].map(([name, value]) => [name, String(value).trim() || undefined]),
    );
    setBusy(true);
    onSubmit(fields)
      .then(dialog.onClose, setError)
      .finally(() => setBusy(false));
  };
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
      >
        <div className="flex flex-col gap-4 p-5">
          {children}
          {error && (
            <Notice tone="bad" role="alert">
              <Sentence text={error.message} />
            </Notice>
          )}
        </div>
        <footer className="flex justify-end gap-2 border-t bg-sunken px-5 py-3">
          <Button onClick={dialog.onClose}>Back</Button>
          <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={busy} disabled={disabled}>
            {submitLabel}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
