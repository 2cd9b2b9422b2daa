import { Fragment, type ReactNode } from 'react';

export function Code({ children }: { children: ReactNode }): ReactNode {
  return (
    <code className="wrap-anywhere rounded bg-ink/6 box-decoration-clone px-1 font-mono text-[0.92em]">{children}</code>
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
