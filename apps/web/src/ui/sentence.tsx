import { FlaskConical } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { useIsSimulated } from './simulated.tsx';

export function Code({ children }: { children: ReactNode }): ReactNode {
  const simulated = useIsSimulated()(String(children));
  return (
    <code
      title={simulated ? 'Simulated' : undefined}
      className="wrap-anywhere rounded bg-ink/6 box-decoration-clone px-1 font-mono text-[0.92em]"
    >
      {children}
      {simulated && (
        <FlaskConical role="img" aria-label="simulated" className="ml-1 inline size-[1em] align-[-0.12em] text-muted" />
      )}
    </code>
  );
}

/** Text in which names stand between backticks. Nothing else in it is markup. */
export function Sentence({ text }: { text: string }): ReactNode {
  return text.split(/`([^`\n]+)`/).map((part, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place
    <Fragment key={index}>{index % 2 ? <Code>{part}</Code> : part}</Fragment>
  ));
}

export function Sentences({ texts }: { texts: readonly string[] }): ReactNode {
  return (
    <ul className="wrap-anywhere flex list-disc flex-col gap-1 pl-4 marker:text-wire">
      {[...new Set(texts)].map((text) => (
        <li key={text}>
          <Sentence text={text} />
        </li>
      ))}
    </ul>
  );
}
