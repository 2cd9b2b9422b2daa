import { Lock, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { formatNumber, listNames, plural, shorten } from '../../lib/format.ts';
import { stringifyJson } from '../../lib/json.ts';
import { Disclosure } from '../../ui/disclosure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Code, Sentence, Sentences } from '../../ui/sentence.tsx';
import { RunLink } from '../runs/run-link.tsx';

export const RecallPreviewFragment = graphql(`
  fragment RecallPreview on RecallPreview {
    plan runCount outputCount undoableEffects permanentEffects leftOut
    runs { runId title obstacle builtOnNodeIds outputs { nodeId output } sideEffects { undoable summary } }
  }
`);

type Preview = ResultOf<typeof RecallPreviewFragment>;

const OUTPUT_CHARACTERS = 200;

function RecalledRun({ run }: { run: Preview['runs'][number] }): ReactNode {
  const { outputs, builtOnNodeIds, sideEffects, obstacle } = run;
  return (
    <li className="flex flex-col gap-1 px-3 py-2">
      <RunLink {...run} />
      {outputs.map(({ nodeId, output }) => (
        <p key={nodeId} className="wrap-anywhere">
          <Code>{nodeId}</Code>{' '}
          <span className="font-mono text-xs">{shorten(stringifyJson(output), OUTPUT_CHARACTERS)}</span>
        </p>
      ))}
      {builtOnNodeIds.length > 0 && (
        <p className="text-muted">
          <Sentence text={`Built on it: ${listNames(builtOnNodeIds, 30)}`} />
        </p>
      )}
      {[...new Map(sideEffects.map((effect) => [effect.summary, effect])).values()].map(({ undoable, summary }) => (
        <p key={summary} className={`flex gap-1.5 ${undoable ? 'text-muted' : 'text-warn'}`}>
          {undoable ? <Undo2 className="mt-0.75" /> : <Lock className="mt-0.75" />}
          <span>
            <Sentence text={summary} />
          </span>
        </p>
      ))}
      {obstacle && (
        <p className="text-warn">
          <Sentence text={obstacle} />
        </p>
      )}
    </li>
  );
}

export function RecallPreview({ preview }: { preview: Preview }): ReactNode {
  const { runCount, outputCount, undoableEffects, permanentEffects, runs, leftOut } = preview;
  return (
    <>
      {runCount === 0 ? (
        <Notice tone="neutral">No output matches.</Notice>
      ) : (
        <div className="rounded-lg border">
          <p className="border-b px-3 py-2">
            <span className="font-medium">
              {plural(outputCount, 'output')} in {plural(runCount, 'run')}.
            </span>{' '}
            Of the side effects, {formatNumber(undoableEffects)} can be undone and {formatNumber(permanentEffects)}{' '}
            cannot.{runs.length < runCount && ` The first ${formatNumber(runs.length)} runs:`}
          </p>
          <ul aria-label="Outputs to flag" className="max-h-80 divide-y overflow-y-auto">
            {runs.map((run) => (
              <RecalledRun key={run.runId} run={run} />
            ))}
          </ul>
        </div>
      )}
      {leftOut.length > 0 && (
        <Disclosure label={`${plural(leftOut.length, 'output')} left out`}>
          <Sentences texts={leftOut} />
        </Disclosure>
      )}
    </>
  );
}
