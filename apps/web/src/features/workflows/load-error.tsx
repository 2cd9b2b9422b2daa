import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { Notice } from '../../ui/notice.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';

export const LoadErrorFragment = graphql(`fragment LoadError on WorkflowError { name file message lastValidInUse }`);

export function LoadError({ error }: { error: ResultOf<typeof LoadErrorFragment> }): ReactNode {
  return (
    <Notice tone="bad">
      <p className="font-medium">
        <Code>{error.file}</Code> does not load.{' '}
        {error.lastValidInUse ? 'Its last valid version stays in use.' : 'It cannot be started until it does.'}
      </p>
      <p className="whitespace-pre-wrap">
        <Sentence text={error.message} />
      </p>
    </Notice>
  );
}
