import type { ReactNode } from 'react';
import { listNames } from '../../lib/format.ts';
import { href } from '../../lib/url.ts';
import { Link } from '../../ui/link.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import type { GraphNodeData } from './definition.ts';

/** What decides whether a node runs, how often, and with which tools or file, for `Facts`. */
export function controlFacts(definition: GraphNodeData): Record<string, ReactNode> {
  const { if: condition, each, until, workflow, tools, maxTurns } = definition;
  return {
    'Runs if': condition && <Code>{condition}</Code>,
    'For each of': each && <Code>{each}</Code>,
    'Repeats until': until && <Code>{until}</Code>,
    Tools: tools.length > 0 && <Sentence text={listNames(tools, 20)} />,
    'Most turns': maxTurns,
    'Runs the workflow': workflow && (
      <Link href={href('/workflows/', { name: workflow })} className="link">
        {workflow}
      </Link>
    ),
  };
}
