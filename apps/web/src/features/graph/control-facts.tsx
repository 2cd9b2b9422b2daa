import type { ReactNode } from 'react';
import { href } from '../../lib/url.ts';
import { Link } from '../../ui/link.tsx';
import { Code } from '../../ui/sentence.tsx';
import type { Definition } from './definition.ts';

/** What decides whether a node runs, how often, and which file, for `Facts`. */
export function controlFacts({ if: condition, each, until, workflow }: Definition): Record<string, ReactNode> {
  return {
    'Runs if': condition && <Code>{condition}</Code>,
    'For each of': each && <Code>{each}</Code>,
    'Repeats until': until && <Code>{until}</Code>,
    'Runs the workflow': workflow && (
      <Link href={href('/workflows/', { name: workflow })} className="link">
        {workflow}
      </Link>
    ),
  };
}
