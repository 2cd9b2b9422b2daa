import { type ReactNode, useActionState } from 'react';
import { identityProvider, signIn } from '../../api/session.ts';
import { useStore } from '../../lib/store.ts';
import { useUrl } from '../../lib/url.ts';
import { Button, buttonClass } from '../../ui/button.tsx';
import { TextField } from '../../ui/field.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Logo } from './logo.tsx';

const REFUSALS = new Map([
  ['expired', 'That sign-in link has been used or has expired. Sign in with a token instead.'],
  ['unreachable', "The identity provider cannot be reached. Try again, or ask an admin to look in the server's log."],
  ['state', 'That sign-in took too long, or was not started in this tab. Try again.'],
  ['denied', 'The identity provider did not sign you in.'],
  ['answer', "The identity provider's answer was not accepted. The server's log says why."],
  ['name', "Your account has no verified name that can go on the record. The server's log says what is missing."],
  ['taken', 'A token or another person already has your name here. Ask an admin to revoke that.'],
  ['group', 'You are in no group that has a role here. Ask an admin to add you, or use another account.'],
]);

/** The page that the visitor asked for, without the parameter that reports a refusal. */
function destination(): string {
  const page = new URL(location.href);
  page.searchParams.delete('signIn');
  return page.pathname + page.search;
}

function submit(_: string | undefined, form: FormData): Promise<string | undefined> {
  return signIn(String(form.get('token')).trim()).then(
    () => void history.replaceState(null, '', destination() + location.hash),
    (error: Error) => error.message,
  );
}

export function SignIn(): ReactNode {
  const provider = useStore(identityProvider);
  const [problem, action, busy] = useActionState(submit, REFUSALS.get(useUrl().get('signIn') ?? ''));
  return (
    <main className="mx-auto flex min-h-dvh max-w-md flex-col items-center justify-center gap-6 p-4 pb-24">
      <title>Sign in · Reweave</title>
      <Logo />
      <form action={action} className="flex w-full flex-col gap-4 rounded-xl border bg-surface p-6 shadow-xs">
        <div>
          <h1 className="font-semibold text-base tracking-tight">Sign in</h1>
          {!provider && (
            <p className="text-muted">
              Open the link that <Code>reweave serve</Code> printed, or paste a token.
            </p>
          )}
        </div>
        {problem && (
          <Notice tone="bad" role="alert">
            <Sentence text={problem} />
          </Notice>
        )}
        {provider && (
          <>
            <a
              href={`${provider.url}?${new URLSearchParams({ to: destination() })}`}
              className={`${buttonClass('primary')} min-h-9`}
            >
              <span className="truncate">Continue with {provider.label}</span>
            </a>
            <p className="flex items-center gap-3 text-muted text-xs before:grow before:border-line before:border-t after:grow after:border-line after:border-t">
              or
            </p>
          </>
        )}
        <TextField
          label="Token"
          name="token"
          type="password"
          autoComplete="current-password"
          required
          autoFocus={!provider}
        />
        <Button type="submit" variant={provider ? 'secondary' : 'primary'} busy={busy} className="min-h-9">
          Sign in
        </Button>
      </form>
      {!provider && (
        <p className="text-center text-muted text-xs">
          No token? Make one on the server:
          <br />
          <Code>reweave token create --name me --role admin</Code>
        </p>
      )}
    </main>
  );
}
