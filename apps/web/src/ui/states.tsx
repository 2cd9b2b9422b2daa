import { CircleAlert, ListFilter, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { Sentence } from './sentence.tsx';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="m-auto flex max-w-md flex-col items-center gap-1 px-6 py-10 text-center">
      <span className="mb-2 grid size-9 place-items-center rounded-lg border bg-sunken text-muted">
        <Icon className="size-4.5" />
      </span>
      <p className="font-semibold">{title}</p>
      <p className="wrap-anywhere text-pretty text-muted">{children}</p>
      {action && <div className="mt-3">{action}</div>}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div
      role="status"
      aria-label="Loading"
      aria-busy
      className="flex w-full flex-col gap-4 p-5 motion-safe:animate-pulse"
    >
      {['w-1/3', 'w-4/5', 'w-3/5', 'w-2/3'].map((width) => (
        <div key={width} className={`h-4 rounded bg-hover ${width}`} />
      ))}
    </div>
  );
}

export function Failed({ error, retry }: { error: Error; retry(): void }): ReactNode {
  return (
    <div role="alert" className="flex grow">
      <Empty icon={CircleAlert} title="This could not be loaded" action={<Button onClick={retry}>Try again</Button>}>
        <Sentence text={error.message} />
      </Empty>
    </div>
  );
}

interface LoadedProps<T> {
  query: { data: T | undefined; error?: Error; retry(): void };
  children(data: T): ReactNode;
}

/** A query's answer, or its loading or error state. An answer stays up while a later refresh fails. */
export function Loaded<T>({ query, children }: LoadedProps<T>): ReactNode {
  if (query.data) return children(query.data);
  return query.error ? <Failed error={query.error} retry={query.retry} /> : <Loading />;
}

export function NoMatch({ things }: { things: string }): ReactNode {
  return (
    <Empty icon={ListFilter} title={`No ${things} match`}>
      Widen or clear the filters to see more.
    </Empty>
  );
}
