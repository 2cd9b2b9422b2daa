// The text that models are writing. It is held apart from the views that show it, so a new piece redraws only itself.
import { createContext, type ReactNode, use, useEffect, useState } from 'react';
import { connection, follow } from '../../api/changes.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useStore } from '../../lib/store.ts';
import { ModelName } from '../../ui/simulated.tsx';

const NodeText = graphql(`
  subscription NodeText($runId: ID!, $nodeId: String!) {
    nodeText(runId: $runId, nodeId: $nodeId) { kind nodeId attempt model text }
  }
`);

/** One model call: all its text so far, and the kind of its latest update. */
type Draft = ResultOf<typeof NodeText>['nodeText'];

const SHOWN_CHARACTERS = 20_000;

const Drafts = createContext<readonly Draft[]>([]);

function withUpdate(drafts: Draft[], update: Draft): Draft[] {
  const known = drafts.find(({ nodeId, attempt }) => nodeId === update.nodeId && attempt === update.attempt);
  if (update.kind === 'WITHDRAWN') return drafts.filter((draft) => draft !== known);
  if (known) return drafts.map((draft) => (draft === known ? { ...update, text: known.text + update.text } : draft));
  // A node that asks again has no more use for its finished calls.
  return [...drafts.filter(({ nodeId, kind }) => nodeId !== update.nodeId || kind !== 'DONE'), update];
}

interface FollowTextProps {
  runId: string;
  nodeId: string;
  /** Whether the node may still write. */
  active: boolean;
  children: ReactNode;
}

/** Follows the text of a node and of those inside it, for each `LiveText` below. */
export function FollowText({ runId, nodeId, active, children }: FollowTextProps): ReactNode {
  const [drafts, setDrafts] = useState<Draft[]>([]);
  // A subscription begins with all that has been written, so each new connection starts from nothing.
  const follows = useStore(connection) === 'live' && active;
  useEffect(() => {
    if (!follows) return;
    const stop = follow(NodeText, { runId, nodeId }, ({ nodeText }) => setDrafts((all) => withUpdate(all, nodeText)));
    return () => {
      stop();
      setDrafts([]);
    };
  }, [runId, nodeId, follows]);
  return <Drafts value={drafts}>{children}</Drafts>;
}

/** What models have written for this node so far. Nothing if none has begun. */
export function LiveText({ nodeId }: { nodeId: string }): ReactNode {
  return use(Drafts)
    .filter((draft) => draft.nodeId === nodeId && draft.text)
    .map(({ attempt, model, text, kind }) => (
      <figure key={attempt} aria-label="Text so far" className="flex flex-col gap-1">
        <figcaption className="text-muted text-xs">
          <ModelName model={model} /> {kind === 'DONE' ? 'wrote this, and it is not yet accepted' : 'is writing'}
        </figcaption>
        <p className="wrap-anywhere whitespace-pre-wrap">
          {text.length > SHOWN_CHARACTERS && '…'}
          {text.slice(-SHOWN_CHARACTERS)}
          {kind === 'TEXT' && (
            <span className="ml-0.5 inline-block h-3.5 w-1.5 bg-busy align-middle motion-safe:animate-pulse" />
          )}
        </p>
      </figure>
    ));
}
