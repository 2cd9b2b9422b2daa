import { type ComponentProps, type ReactNode, useState } from 'react';
import { Button } from './button.tsx';
import { toast } from './toast.tsx';

/** A button that acts at once, and says so if that fails. */
export function ActionButton({
  action,
  ...button
}: ComponentProps<typeof Button> & { action(): Promise<unknown> }): ReactNode {
  const [busy, setBusy] = useState(false);
  const act = (): void => {
    setBusy(true);
    action()
      .catch((error: Error) => toast(error.message, 'bad'))
      .finally(() => setBusy(false));
  };
  return <Button busy={busy} onClick={act} {...button} />;
}
