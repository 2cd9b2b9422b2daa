import clsx from 'clsx';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatUsd } from '../../lib/format.ts';
import { href } from '../../lib/url.ts';
import { Card } from '../../ui/card.tsx';
import { CopyButton } from '../../ui/copy-button.tsx';
import { Link } from '../../ui/link.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';

const SuggestionsQuery = graphql(`query WorkflowSuggestions($name: String!) {
  suggestions(workflow: $name) { workflow file summary evidence runIds saving { tries usd } diff }
}`);

type Suggestion = ResultOf<typeof SuggestionsQuery>['suggestions'][number];

const LINE_STYLES: Record<string, string> = {
  '+': 'bg-good/10 text-good',
  '-': 'bg-bad/10 text-bad',
  '@': 'text-muted',
};

function Diff({ file, diff }: Pick<Suggestion, 'file' | 'diff'>): ReactNode {
  const lines = diff.trimEnd().split(/\r?\n/).slice(2);
  return (
    <figure className="overflow-hidden rounded-md border bg-sunken">
      <figcaption className="flex min-h-9 items-center justify-between gap-2 border-b pr-1 pl-3 font-mono text-muted text-xs">
        <span className="wrap-anywhere">{file}</span>
        <CopyButton text={diff} label="Copy the diff" />
      </figcaption>
      <pre className="wrap-anywhere whitespace-pre-wrap py-1.5 font-mono text-xs leading-5">
        {lines.map((line, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place
          <span key={place} className={clsx('block px-3', LINE_STYLES[line.charAt(0)])}>
            {line}
          </span>
        ))}
      </pre>
    </figure>
  );
}

function Item({ suggestion }: { suggestion: Suggestion }): ReactNode {
  const { summary, evidence, runIds, saving, file, diff } = suggestion;
  const money = saving.usd > 0 ? ` and ${formatUsd(saving.usd)}` : '';
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <h3 className="wrap-anywhere font-medium">
        <Sentence text={summary} />
      </h3>
      <p className="wrap-anywhere text-muted">
        <Sentence text={evidence} /> Saves about {saving.tries} failed {saving.tries === 1 ? 'try' : 'tries'}
        {money} a run.{' '}
        <Link href={href('/run/', { id: runIds[0] })} className="link">
          See the latest
        </Link>
      </p>
      <Diff file={file} diff={diff} />
    </li>
  );
}

/** Whether there is one for this workflow's own file. */
export function useHasSuggestions(name: string): boolean {
  return useLive(SuggestionsQuery, { name }).data?.suggestions.some(({ workflow }) => workflow === name) ?? false;
}

/** Working them out reads files and runs, so they follow the clock and not each change of a run. */
export function Suggestions({ name }: { name: string }): ReactNode {
  const query = useLive(SuggestionsQuery, { name });
  const hasAny = Boolean(query.data?.suggestions.length);
  const howToApply = (
    <>
      To apply them, run <Code>reweave suggest --write</Code> in the project
    </>
  );
  return (
    <Card title="Suggestions" note={hasAny && howToApply}>
      <Loaded query={query}>
        {({ suggestions }) =>
          suggestions.length === 0 ? (
            <p className="px-4 py-3 text-muted">
              None. A repair that keeps helping shows up here as a change of the file.
            </p>
          ) : (
            <ul className="divide-y">
              {suggestions.map((suggestion) => (
                <Item key={suggestion.diff} suggestion={suggestion} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
