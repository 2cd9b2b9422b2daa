// What an open escalation says, and offers, once its workflow's file has changed. That can happen at any time after it
// opened, so it is worked out when the escalation is read, and never stored.
import { isDeepStrictEqual } from 'node:util';
import {
  type Escalation,
  parseJson,
  type Recommendation,
  type Request,
  ReweaveError,
  type RunRecords,
  type RunState,
  restore,
  revisionOf,
  stringifyJson,
  type Workflow,
} from '@reweave/engine';
import type { Settings } from '../settings/index.ts';
import { currentWorkflow } from '../workflows/current.ts';

/** The id of the recommendation to retry with the new definition. */
export function offerIdOf(escalationId: string): string {
  return `${escalationId}.current`;
}

function definitionsOf({ nodes, skills, vars, output, files = {} }: Workflow): unknown {
  return [nodes, skills, vars, output, Object.values(files).map(definitionsOf)];
}

/** Whether its steps or its output differ. Its folder and what it keeps of the settings do not count. */
export function hasChanged(stored: Workflow, current: Workflow): boolean {
  const [before, after] = [stored, current].map((workflow) => stringifyJson(definitionsOf(workflow)));
  return before !== after && !isDeepStrictEqual(parseJson(before as string), parseJson(after as string));
}

export function mayTellOfChange({ status, kind, ofRun }: Pick<Escalation, 'status' | 'kind' | 'ofRun'>): boolean {
  return status === 'OPEN' && kind !== 'QUESTION' && !ofRun;
}

/** The escalation of a run whose file has changed to `current`. */
export function withFileChange(state: RunState, escalation: Escalation, current: Workflow): Escalation {
  if (!mayTellOfChange(escalation)) return escalation;
  const { id, nodeId, summary, recommendations, failure } = escalation;
  const saying = (sequel: string): string => `${summary} The workflow's file has changed since this run began${sequel}`;
  const place = recommendations.findIndex(({ action }) => action === 'RETRY');
  const retry = recommendations[place];
  if (!retry || failure?.atMax) return { ...escalation, summary: saying(', and the run keeps its own definition.') };
  const { changed, obstacle } = revisionOf(state, current, [nodeId]);
  if (obstacle) return { ...escalation, summary: saying(`, and the run cannot take that change. ${obstacle}`) };
  if (changed.length === 0) return { ...escalation, summary: saying(', but not for this node.') };
  const mayHaveActed = state.nodes.get(nodeId)?.effects?.some(({ status }) => status !== 'UNDONE');
  const offer: Recommendation = {
    id: offerIdOf(id),
    action: 'RETRY',
    title: `Run \`${nodeId}\` again with its new definition`,
    detail: `The file has changed. This node, and all that was built on it, run as it now defines them.${
      mayHaveActed ? ' What it did before may stand, so first make sure that it may take effect again.' : ''
    }`,
    expectedCost: retry.expectedCost,
  };
  return { ...escalation, summary: saying('.'), recommendations: recommendations.toSpliced(place, 0, offer) };
}

/** As `currentWorkflow`, but a file that is being edited, and is not valid yet, counts as unchanged. */
export function validOrStored(stored: Workflow, settings: Settings): Promise<Workflow> {
  return currentWorkflow(stored, settings).catch((error) => {
    if (error instanceof ReweaveError) return stored;
    throw error;
  });
}

/** The run as a person should read it now. */
export async function withFileChanges(run: RunRecords, settings: Settings): Promise<RunRecords> {
  if (!run.escalations.some(mayTellOfChange)) return run;
  const current = await validOrStored(run.workflow, settings);
  if (!hasChanged(run.workflow, current)) return run;
  const state = restore(run);
  return { ...run, escalations: run.escalations.map((escalation) => withFileChange(state, escalation, current)) };
}

/** A decision that takes the offer is a request to redo the node on the current file. Any other is left as it is. */
export async function withOfferTaken(request: Request, stored: Workflow, settings: Settings): Promise<Request> {
  if (request.type !== 'resolve') return request;
  const { escalationId, decision } = request;
  if (decision.recommendationId !== offerIdOf(escalationId)) return request;
  const { recommendationId: _, action, remember, output, scores, patch, budget, with: edits, ...decider } = decision;
  const hasMore = remember || [output, scores, patch, budget, edits].some((value) => (value ?? null) !== null);
  if (hasMore || (action && action !== 'RETRY' && action !== 'APPROVE'))
    throw new ReweaveError(
      'BAD_USER_INPUT',
      'A retry with the new definition takes only a note, and cannot be remembered. Nothing was decided.',
    );
  return { type: 'redo', escalationIds: [escalationId], ...decider, current: await currentWorkflow(stored, settings) };
}
