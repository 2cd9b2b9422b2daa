import { CircleAlert, CircleCheck, X } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { createStore, useStore } from '../lib/store.ts';
import { Button } from './button.tsx';
import { Sentence } from './sentence.tsx';

const SHOWN_MS = 5000;

const current = createStore<{ text: string; tone: 'good' | 'bad' } | undefined>(undefined);

/** A success goes by itself, and a failure stays until it is dismissed. */
export function toast(text: string, tone: 'good' | 'bad' = 'good'): void {
  current.set({ text, tone });
}

export function Toaster(): ReactNode {
  const message = useStore(current);
  useEffect(() => {
    if (message?.tone !== 'good') return;
    const timer = setTimeout(() => current.set(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [message]);
  const Icon = message?.tone === 'bad' ? CircleAlert : CircleCheck;
  return (
    <div role="status" className="fixed right-4 bottom-4 z-50 ml-4 max-w-md">
      {message && (
        <div data-tone={message.tone} className="popover flex items-center gap-2 py-1.5 pr-1.5 pl-3">
          <Icon className="text-tone" />
          <p className="wrap-anywhere">
            <Sentence text={message.text} />
          </p>
          <Button variant="quiet" icon={X} aria-label="Dismiss" onClick={() => current.set(undefined)} />
        </div>
      )}
    </div>
  );
}
