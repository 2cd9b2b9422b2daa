import { type ReactNode, useEffect, useState } from 'react';
import { Button } from './button.tsx';
import { Dialog, type DialogProps } from './dialog.tsx';
import { Notice } from './notice.tsx';
import { Sentence } from './sentence.tsx';
import { useIsUploading } from './upload-button.tsx';

interface FormDialogProps extends DialogProps {
  submitLabel: string;
  danger?: boolean;
  disabled?: boolean;
  /** It holds work that was not typed, such as steps added with a button. */
  edited?: boolean;
  /** The dialog closes when this succeeds. If it throws, the dialog says why and keeps what was typed. */
  onSubmit(fields: Record<string, string | undefined>): Promise<unknown>;
}

/** Asks before it lets go of what was typed. */
export function FormDialog({
  submitLabel,
  danger,
  disabled,
  edited,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const [typed, setTyped] = useState(false);
  const [leaving, setLeaving] = useState(false);
  const isHeld = useIsUploading() || disabled;
  const holdsWork = typed || Boolean(edited);
  useEffect(() => {
    if (!holdsWork) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [holdsWork]);
  const leave = (): void => (holdsWork ? setLeaving(!leaving) : dialog.onClose());
  const submit = (form: HTMLFormElement): void => {
    for (const field of form.querySelectorAll<HTMLInputElement>('input[required], textarea[required]'))
      if (!field.value.trim()) field.value = '';
    if (busy || isHeld || !form.reportValidity()) return;
    const fields = Object.fromEntries(
      [...new FormData(form)].map(([name, value]) => [name, String(value).trim() || undefined]),
    );
    setBusy(true);
    setError(undefined);
    onSubmit(fields)
      .then(dialog.onClose, setError)
      .finally(() => setBusy(false));
  };
  return (
    <Dialog {...dialog} onClose={leave}>
      <form
        onChange={({ target }) => {
          if ((target as Element).matches('textarea, input:not([type=checkbox], [type=radio])')) setTyped(true);
          setLeaving(false);
        }}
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
        <footer className="flex flex-wrap items-center justify-end gap-2 border-t bg-sunken px-5 py-3">
          {leaving ? (
            <>
              <p role="alert" className="mr-auto font-medium">
                Discard what you typed?
              </p>
              <Button key="keep" autoFocus onClick={() => setLeaving(false)}>
                Keep editing
              </Button>
              <Button key="discard" variant="danger" onClick={dialog.onClose}>
                Discard
              </Button>
            </>
          ) : (
            <>
              <Button onClick={leave}>Back</Button>
              <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={busy} disabled={isHeld}>
                {submitLabel}
              </Button>
            </>
          )}
        </footer>
      </form>
    </Dialog>
  );
}
