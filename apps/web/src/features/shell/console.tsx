'use client';

import { QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, Suspense, useEffect } from 'react';
import { queries, useLive } from '../../api/live.ts';
import { checkSession, session, signOut, UNREACHABLE } from '../../api/session.ts';
import { useStore } from '../../lib/store.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { SimulatedContext } from '../../ui/simulated.tsx';
import { Failed } from '../../ui/states.tsx';
import { Toaster } from '../../ui/toast.tsx';
import { ConnectionBanner } from './connection.tsx';
import { Navigation } from './navigation.tsx';
import { SignIn } from './sign-in.tsx';
import { ViewerContext, ViewerQuery } from './viewer.tsx';

export function Console({ children }: { children: ReactNode }): ReactNode {
  const state = useStore(session);
  useEffect(() => void checkSession(), []);
  if (state === 'unknown') return <title>Reweave</title>;
  if (state === 'unreachable') return <Unavailable error={new Error(UNREACHABLE)} retry={checkSession} />;
  return (
    <QueryClientProvider client={queries}>
      <Suspense>{state === 'in' ? <Shell>{children}</Shell> : <SignIn />}</Suspense>
    </QueryClientProvider>
  );
}

function Unavailable({ children, ...props }: { error: Error; retry(): void; children?: ReactNode }): ReactNode {
  return (
    <main className="flex h-dvh">
      <title>Reweave</title>
      <Failed {...props} />
      {children}
    </main>
  );
}

function Shell({ children }: { children: ReactNode }): ReactNode {
  const { data, error, retry } = useLive(ViewerQuery, {});
  // A worker's token signs in and may then see nothing, so there has to be a way out.
  if (!data)
    return (
      error && (
        <Unavailable error={error} retry={retry}>
          <ActionButton variant="quiet" action={signOut} className="absolute top-3 right-3">
            Sign out
          </ActionButton>
        </Unavailable>
      )
    );
  const simulated = data.providers.filter((provider) => provider.simulated).map(({ name }) => name);
  return (
    <ViewerContext value={data.viewer}>
      <a href="#main" className="popover fixed top-2 left-2 not-focus:-translate-y-20 px-3 py-2">
        Skip to the content
      </a>
      <div className="flex min-h-dvh max-md:flex-col md:h-dvh">
        <Navigation />
        <main
          id="main"
          tabIndex={-1}
          className="flex min-w-0 grow flex-col bg-surface outline-none md:my-2 md:mr-2 md:overflow-hidden md:rounded-xl md:border md:shadow-xs"
        >
          <ConnectionBanner />
          <SimulatedContext value={simulated}>{children}</SimulatedContext>
        </main>
      </div>
      <Toaster />
    </ViewerContext>
  );
}
