import { chainFailure, type Job, modelsOf } from '@reweave/engine';
import { rendererFor } from '../../packages/engine/src/testing/renderer.ts';
import {
  type Assignment,
  HANDOVER,
  type Performer,
  type RunScope,
} from '../../packages/runtime/src/actions/performer.ts';
import { replyTo } from './agents.ts';
import type { Process } from './process.ts';
import {
  type Answer,
  actionFault,
  CUT_SHORT,
  flawIn,
  inputFault,
  NEVER_STARTED,
  providerFault,
  rejectionIn,
  tookEffect,
} from './script.ts';

const TOO_FAST = { kind: 'RATE_LIMIT', message: 'HTTP 429.', didNothing: true };
const USAGE = { inputTokens: 100, outputTokens: 50, usd: 0.001 };

/** Keeps the performer's contract with seeded answers, and tells the witness of each side effect as it happens. */
export class ScriptedPerformer implements Performer {
  constructor(private readonly process: Process) {}

  async perform({ job, skipModels, failover }, assignment: Assignment) {
    const { world, id: actor } = this.process;
    const { action } = job.node.method;
    const deed = { actor, runId: assignment.runId, job };
    const chain = modelsOf(action).filter((model) => !skipModels.includes(model));
    const work = (): Answer => {
      const failure =
        (chain.length > 0 ? undefined : actionFault(world)) ?? flawIn(job) ?? inputFault(job, assignment.input);
      world.witness.acted(deed, tookEffect(job, failure));
      if (job.conversation && !failure) return { output: replyTo(job, assignment.workflow, world.random) };
      return failure ? { failure } : { output: action.how === 'gather' ? job.parts : this.#output() };
    };
    if (!assignment.stop.signal.aborted) world.witness.starting(deed);
    if (chain.length === 0 && action.type !== 'worker' && world.strikes('action') && world.random.chance(0.3))
      return { type: 'held', route: 'service', failure: world.random.pick([undefined, TOO_FAST]) };
    const narrowed = 'models' in action ? { ...action, models: chain.slice(0, failover ? undefined : 1) } : action;
    const answer = await this.#carryOut(narrowed, `act ${job.attempt}`, job, assignment, work);
    if ('output' in answer) return { type: 'output', ...answer };
    return assignment.stop.signal.reason === HANDOVER ? { type: 'handedOver' } : { type: 'failure', ...answer };
  }

  async check({ job, output }, assignment: Assignment) {
    const work = (): Answer => {
      const failure = rejectionIn(job, assignment.input) ?? actionFault(this.process.world);
      return failure ? { failure } : { output: true };
    };
    const purpose = `check ${job.attempt} ${JSON.stringify(output)}`;
    return { rejection: (await this.#carryOut(job.node.check, purpose, job, assignment, work)).failure };
  }

  async review({ models }, assignment: Assignment) {
    const ask = async (model) => {
      const answer = await this.#ask([model], assignment, () => ({ output: this.process.world.random.chance(0.3) }));
      return 'output' in answer ? [{ model, correct: answer.output, reason: 'It looks so.' }] : [];
    };
    return (await Promise.all(models.map(ask))).flat();
  }

  async plan({ job }, assignment: Assignment) {
    const patch = [{ type: 'REPLACE_NODE', id: job.node.id, skill: 'spare' }];
    const answer = await this.#ask(assignment.workflow.policy.planner, assignment, () => ({ output: patch }));
    return { patch: answer.output, failure: answer.failure };
  }

  async undo({ job }, assignment: Assignment) {
    const { world, id: actor } = this.process;
    const deed = { actor, runId: assignment.runId, job };
    const work = (): Answer => {
      const failure = actionFault(world);
      if (!failure) world.witness.undid(deed);
      return failure ? { failure } : { output: null };
    };
    world.witness.undoing(deed);
    return (await this.#carryOut(job.node.method.undo, `undo ${job.attempt}`, job, assignment, work)).failure;
  }

  async vet(job, output, assignment: Assignment) {
    return { output, ...(job.node.check && (await this.check({ job, output }, assignment))) };
  }

  renderer({ input }: RunScope) {
    return rendererFor(input);
  }

  #output() {
    const { random, sharedBreakers } = this.process.world;
    // Reviewers judge at random, which would spoil good runs by itself.
    return { value: random.between(0, 1e9), ...(!sharedBreakers && random.chance(0.3) && { confidence: 0.95 }) };
  }

  async #carryOut(action, purpose: string, job: Job, assignment: Assignment, work: () => Answer): Promise<Answer> {
    const { process } = this;
    if (action.type === 'worker')
      return process.world.workers.dispatch(
        process,
        `${assignment.runId} ${job.node.id} ${job.key} ${purpose}`,
        assignment,
        work,
      );
    if (assignment.stop.signal.aborted) return NEVER_STARTED;
    if ('models' in action) return this.#ask(action.models, assignment, work);
    const answer = work();
    return (await this.#lasts(assignment.stop.signal)) ? answer : CUT_SHORT;
  }

  /** One walk of a fallback chain. */
  async #ask(models: string[], { runId, recorder, stop: { signal } }: Assignment, work: () => Answer): Promise<Answer> {
    const { world } = this.process;
    const causes = [];
    for (const model of models) {
      const attempt = await recorder.calling({ model, prompt: 'Think.', after: causes.at(-1) });
      if (attempt === undefined) return { failure: { kind: 'BUDGET_EXCEEDED', message: 'The call was refused.' } };
      world.witness.calling(runId);
      if (!(await this.#lasts(signal))) {
        recorder.called(attempt, { abandoned: true });
        return { failure: { kind: 'TIMEOUT', message: 'It was cut short.' } };
      }
      const failure = providerFault(world, model);
      recorder.called(attempt, failure ? { failure } : { usage: USAGE });
      if (!failure) return work();
      causes.push({ model, failure });
    }
    return { failure: chainFailure(causes) };
  }

  /** Takes its time, and says whether it was let finish. */
  #lasts(signal: AbortSignal): Promise<boolean> {
    const { process } = this;
    const { random } = process.world;
    return new Promise((resolve) => {
      if (signal.aborted) resolve(false);
      const cancel = process.after(random.chance(0.02) ? 2500 : random.between(1, 120), () => resolve(true));
      signal.addEventListener('abort', () => {
        cancel();
        resolve(false);
      });
    });
  }
}
