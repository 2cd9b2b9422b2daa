import { type ReactNode, useActionState } from 'react';
import { signIn } from '../../api/session.ts';
import { useUrl } from '../../lib/url.ts';
import { Button } from '../../ui/button.tsx';
import { TextField } from '../../ui/field.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Logo } from './logo.tsx';

const EXPIRED = 'That sign-in link has been used or has expired. Sign in with a token instead.';

function submit(_: string | undefined, form: FormData): Promise<string | undefined> {
  return signIn(String(form.get('token')).trim()).then(
    () => undefined,
    (error: Error) => error.message,
  );
}

export function SignIn(): ReactNode {
  const [problem, action, busy] = useActionState(submit, useUrl().get('signIn') && EXPIRED);
  return (
    <main className="mx-auto flex min-h-dvh max-w-md flex-col items-center justify-center gap-6 p-4 pb-24">
      <title>Sign in · Reweave</title>
      <Logo />
      <form action={action} className="flex w-full flex-col gap-4 rounded-xl border bg-surface p-6 shadow-xs">
        <div>
          <h1 className="font-semibold text-base tracking-tight">Sign in</h1>
          <p className="text-muted">
            Open the link that <Code>reweave serve</Code> printed, or paste a token.
          </p>
        </div>
        <TextField label="Token" name="token" type="password" autoComplete="current-password" required autoFocus />
        {problem && (
          <Notice tone="bad" role="alert">
            <Sentence text={problem} />
          </Notice>
        )}
        <Button type="submit" variant="primary" busy={busy} className="min-h-9">
          Sign in
        </Button>
      </form>
      <p className="text-center text-muted text-xs">
        No token? Make one on the server:
        <br />
        <Code>reweave token create --name me --role admin</Code>
      </p>
    </main>
  );
}
