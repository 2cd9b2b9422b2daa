import clsx from 'clsx';
import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button } from './button.tsx';

interface ModalProps {
  onClose(): void;
  wide?: boolean;
  /** A click beside it leaves it open. */
  sticky?: boolean;
  /** So does Escape. */
  keepOpen?: boolean;
  children?: ReactNode;
}

/** Open for as long as it is rendered. Focus goes back to where it was. */
export function Modal({ onClose, wide, sticky, keepOpen, children }: ModalProps): ReactNode {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 overflow-y-auto bg-scrim p-3 md:py-[10vh]">
          <Radix.Content
            // On a phone, focus in a field would raise the keyboard over what has to be read first.
            onOpenAutoFocus={(event) => {
              if (!matchMedia('(pointer: coarse)').matches) return;
              event.preventDefault();
              (event.target as HTMLElement).focus();
            }}
            onInteractOutside={(event) => sticky && event.preventDefault()}
            onEscapeKeyDown={(event) => keepOpen && event.preventDefault()}
            onCloseAutoFocus={() => opener?.focus()}
            className={clsx('popover relative mx-auto overflow-hidden outline-none', wide ? 'max-w-3xl' : 'max-w-lg')}
          >
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

export interface DialogProps extends ModalProps {
  title: ReactNode;
  description: ReactNode;
}

export function Dialog({ title, description, children, ...modal }: DialogProps): ReactNode {
  return (
    <Modal sticky {...modal}>
      <header className="flex flex-col gap-1 p-5 pb-0">
        <Radix.Title className="wrap-anywhere pr-8 font-semibold text-base tracking-tight">{title}</Radix.Title>
        <Radix.Description className="wrap-anywhere text-muted max-md:pr-8">{description}</Radix.Description>
      </header>
      {children}
      <Button variant="quiet" icon={X} aria-label="Close" onClick={modal.onClose} className="absolute top-4 right-4" />
    </Modal>
  );
}
