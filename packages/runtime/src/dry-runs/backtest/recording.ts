// Answers a dry run from what a stored run did, and notes where the two part.
import {
  type Instance,
  isPerformed,
  type Json,
  jobOf,
  plainJobOf,
  type Renderer,
  type RunState,
} from '@reweave/engine';
import { cannotStart } from '../../actions/failures.ts';
import type { PendingAction } from '../../actions/intercept.ts';
import type { Answer } from '../../actions/step.ts';
import { revealed } from '../../values/references.ts';
import type { DryRunScript } from '../dry-run.ts';

export function outputOf(node: Instance | undefined): Json | undefined {
  return node?.phase.type === 'Done' ? node.output : undefined;
}

/** The action as an approver would see it. */
export function shownActionOf(state: RunState, node: Instance, render: Renderer): Json {
  const approval = render.approval({ ...jobOf(state, node), feedback: undefined, rejected: undefined });
  return 'value' in approval ? approval.value.action : null;
}

export class Recording implements DryRunScript {
  readonly isOffline = false;
  /** What would have been written and is not what was, by node id. */
  readonly newActions = new Map<string, Json>();
  /** The nodes for which there is no answer on record, so that nothing after them is tried. */
  readonly unanswered = new Set<string>();
  /** What could not be tried, in sentences. */
  readonly notes = new Set<string>();

  constructor(
    readonly recorded: RunState,
    readonly before: Renderer,
    readonly after: Renderer,
  ) {}

  intercepts(_: RunState, { spec }: Instance): boolean {
    return spec.method.action.type === 'wait' || spec.method.action.type === 'ask';
  }

  rejects({ spec }: Instance): boolean {
    const phase = this.recorded.nodes.get(spec.id)?.phase;
    return phase?.type === 'Skipped' && phase.why === 'rejected' && spec.approve?.onReject === 'skip';
  }

  /** A replay runs a tool again if a step before it has. Here only a change of its own work or code counts. */
  async offer(state: RunState, node: Instance, pending: PendingAction): Promise<Answer | undefined> {
    const { action, step } = pending;
    if (step.purpose !== 'action' || !action) return undefined;
    if (!isPerformed(action)) return this.#recordedAnswer(node, pending, false);
    const { output, code } = node.prior ?? {};
    if (output === undefined || node.tries > 1 || !this.isSameWork(state, node)) return undefined;
    const job = plainJobOf(state, node);
    if ((code !== undefined && code !== this.after.code(job)) || this.after.rejection(job, output)) return undefined;
    return { output: revealed(output, step.services.settings) };
  }

  async replace(state: RunState, node: Instance, pending: PendingAction, why: string): Promise<Answer> {
    const { id } = node.spec;
    if (pending.step.purpose === 'check') {
      this.notes.add(`The check of \`${id}\` ${why}, so it was not run, and counts as passed.`);
      return { output: { pass: true } };
    }
    const isSame = this.isSameWork(state, node);
    if (!isSame && isPerformed(node.spec.method.action))
      this.newActions.set(id, shownActionOf(state, node, this.after));
    return this.#recordedAnswer(node, pending, isSame);
  }

  isSameWork(state: RunState, node: Instance): boolean {
    const { digest, reads } = node.prior ?? {};
    const work = digest === undefined ? undefined : this.after.work(plainJobOf(state, node), reads);
    return work !== undefined && 'value' in work && work.value === digest;
  }

  #recordedAnswer({ spec, prior }: Instance, { step }: PendingAction, isSame: boolean): Answer {
    const recorded = this.recorded.nodes.get(spec.id);
    const output = prior?.output === undefined ? outputOf(recorded) : prior.output;
    if (output !== undefined) return { output: revealed(output, step.services.settings) };
    const failure = cannotStart('No answer to it is on record.');
    // The same action of an optional node was given up on then, and is now.
    if (isSame && recorded?.phase.type === 'Skipped' && spec.optional) return { failure };
    this.unanswered.add(spec.id);
    this.notes.add(`No answer to \`${spec.id}\` is on record, so what follows it was not tried.`);
    return { failure: { ...failure, needsPerson: true } };
  }
}
