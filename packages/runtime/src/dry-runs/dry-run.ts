// A run that is never stored, and in which nothing that writes is carried out. The engine and the performer are the real ones.

import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import {
  admissionOf,
  begin,
  type Command,
  type CommandOf,
  decide,
  type Escalation,
  type EventData,
  type Input,
  type Instance,
  isFinished,
  lineOf,
  type Moment,
  type Purpose,
  type Renderer,
  type ResolutionAction,
  type RunState,
  retryAtOf,
  waitOf,
} from '@reweave/engine';
import type { Interceptor, PendingAction } from '../actions/intercept.ts';
import type { Answer } from '../actions/step.ts';
import { Stop } from '../actions/stop.ts';
import type { CallRecorder } from '../providers/models.ts';
import { assignmentOf, examined, PURPOSES, performed, type WorkDriver } from '../run/answers.ts';
import { sleep } from '../run/clock.ts';
import type { RunServices } from '../run/services.ts';
import { Agenda } from './agenda.ts';

type Work = CommandOf<'pace' | 'perform' | 'check' | 'review' | 'plan'>;

const BY = 'dry run';

/** What stands in for the world and for people in a dry run. */
export interface DryRunScript {
  /** Whether it answers for this step as a whole, such as a wait, a group or a node that would be split. */
  intercepts(state: RunState, node: Instance): boolean;
  offer(state: RunState, node: Instance, pending: PendingAction): Promise<Answer | undefined>;
  replace(state: RunState, node: Instance, pending: PendingAction, why: string): Promise<Answer>;
  /** Every approval is given, unless this says otherwise. */
  rejects?(node: Instance): boolean;
  /** Whether a node that is parked should try again. */
  probes?(state: RunState, node: Instance): boolean;
  /** No service or model is reached, so no back-off is sat out, and no reviewer or planner is asked. */
  isOffline: boolean;
}

class DryRun implements WorkDriver {
  readonly state: RunState;
  readonly fence = 0;
  readonly #render: Renderer;
  readonly #agenda: Agenda;
  /** Its idempotency keys are its own, though it may have a stored run's id. */
  readonly #keyRunId = randomUUID();
  readonly #commands: Command[] = [];
  readonly #flights = new Map<string, { controller: AbortController; landed: Promise<void> }>();
  readonly #decisions = new EventEmitter().setMaxListeners(0);
  /** How far its clock is ahead, through the timers that it has skipped. */
  #skippedMs = 0;

  constructor(
    private readonly services: RunServices,
    start: EventData['RunStarted'],
    private readonly script: DryRunScript,
    private readonly signal: AbortSignal,
  ) {
    this.#render = services.performer.renderer({ runId: start.id, workflow: start.workflow, input: start.input });
    // It begins as a queued run does, so that there is a state to ask the script about once steps start.
    this.state = begin(start, { ...this.#moment(), draining: true }).state;
    this.#agenda = new Agenda(this.state);
  }

  async toRest(): Promise<void> {
    try {
      this.#decide({ type: 'resumed', crashed: false, strategy: 'REPLAY' });
      while (!this.signal.aborted) {
        for (const command of this.#commands) this.#carryOut(command);
        this.#commands.length = 0;
        if (this.#flights.size > 0) await Promise.race([...this.#flights.values()].map(({ landed }) => landed));
        else if (isFinished(this.state.head.status) || !(this.#answerPeople() || (await this.#skipAhead()))) return;
      }
    } finally {
      for (const { controller } of this.#flights.values()) controller.abort();
      await Promise.allSettled([...this.#flights.values()].map(({ landed }) => landed));
    }
  }

  recorder(nodeId: string, purpose: Purpose): CallRecorder {
    return {
      calling: async ({ sent: _, ...call }, signal) => {
        const wanted = { size: call.size, isHedge: call.after !== undefined };
        while (!signal?.aborted && admissionOf(this.state, nodeId, wanted) === 'wait')
          await once(this.#decisions, 'decided', { signal }).catch(() => {});
        if (signal?.aborted) return undefined;
        const { attempts } = this.#node(nodeId);
        const before = attempts.at(-1);
        this.#decide({ type: 'calling', nodeId, purpose, ...call });
        const attempt = this.#node(nodeId).attempts.at(-1);
        return attempt === before ? undefined : attempt?.number;
      },
      called: (attempt, { received: _, ...result }) =>
        void this.#decide({ type: 'called', nodeId, attempt, ...result }),
    };
  }

  recordExchange(): void {}

  #node(id: string): Instance {
    return this.state.nodes.get(id) as Instance;
  }

  #moment(): Moment {
    return {
      now: this.services.clock.now() + this.#skippedMs,
      random: this.script.isOffline ? 0.5 : this.services.clock.random(),
      render: this.#render,
      isIntercepted: (id) => this.script.intercepts(this.state, this.#node(id)),
    };
  }

  /** Whether anything came of it. */
  #decide(input: Input): boolean {
    const { events, commands } = decide(this.state, input, this.#moment());
    for (const command of commands) this.#commands.push(command);
    this.#decisions.emit('decided');
    return events.length > 0;
  }

  #carryOut(command: Command): void {
    if (command.type === 'interrupt') this.#flights.get(command.nodeId)?.controller.abort();
    if (!('job' in command) || command.type === 'observe') return;
    const nodeId = command.job.node.id;
    // Nothing has been done that could be undone.
    if (command.type === 'undo') this.#decide({ type: 'undone', nodeId, key: command.job.key });
    else if (command.type === 'pace' && this.script.isOffline) this.#decide({ type: 'paced', nodeId });
    else if (command.type === 'review' && this.script.isOffline)
      this.#decide({ type: 'reviewed', nodeId, verdicts: [] });
    else if (command.type === 'plan' && this.script.isOffline)
      this.#decide({
        type: 'planned',
        nodeId,
        failure: { kind: 'MODEL_UNAVAILABLE', message: 'No planner is asked.' },
      });
    else this.#fly({ ...command, job: { ...command.job, keyRunId: this.#keyRunId } });
  }

  #fly(work: Work): void {
    const { services, state, script } = this;
    const nodeId = work.job.node.id;
    const controller = new AbortController();
    const node = this.#node(nodeId);
    const interceptor: Interceptor = {
      around: (id) => [...lineOf(state, id)].map(({ spec }) => spec),
      offer: (pending) => script.offer(state, node, pending),
      replace: (pending, why) => script.replace(state, node, pending, why),
    };
    const stop = Stop.following(AbortSignal.any([controller.signal, this.signal]));
    const assignment = { ...assignmentOf(this, nodeId, PURPOSES[work.type], stop), interceptor };
    const answer =
      work.type === 'perform'
        ? services.performer
            .perform(work, { ...assignment, markRepeatable: () => this.#decide({ type: 'repeatable', nodeId }) })
            .then((outcome) => performed(services, state, nodeId, outcome))
        : examined(services, state, work, assignment);
    const landed = answer.then((input) => {
      this.#flights.delete(nodeId);
      if (!this.signal.aborted) this.#decide(input);
    });
    this.#flights.set(nodeId, { controller, landed });
  }

  #answerOf(escalation: Escalation): Input | undefined {
    const { id: escalationId, nodeId, approval, parkedOn } = escalation;
    // Nothing that it approves is carried out, so it may stand in for any approver.
    escalation.restriction = undefined;
    const node = this.#node(nodeId);
    if (parkedOn) return this.script.probes?.(this.state, node) ? { type: 'probe', escalationId } : undefined;
    const action: ResolutionAction = this.script.rejects?.(node) ? 'REJECT' : 'APPROVE';
    return approval && { type: 'resolve', escalationId, decision: { by: BY, action } };
  }

  /** Whether there was anything to answer. */
  #answerPeople(): boolean {
    let hasAnswered = false;
    for (const id of this.#agenda.openEscalationIds()) {
      const escalation = this.state.escalations.get(id);
      const answer = escalation?.status === 'OPEN' && this.#answerOf(escalation);
      if (answer && this.#decide(answer)) hasAnswered = true;
    }
    return hasAnswered;
  }

  /** Moves the clock to the end of the next timer, if there is one. */
  async #skipAhead(): Promise<boolean> {
    const next = this.#agenda.nextTimer();
    if (!next) return false;
    if (!this.script.isOffline && retryAtOf(this.#node(next.nodeId)) !== undefined)
      await sleep(this.services.clock, next.until - this.#moment().now, this.signal);
    this.#skippedMs += Math.max(next.until - this.#moment().now, 0);
    return this.#decide({ type: 'woke', nodeId: next.nodeId });
  }
}

/** Resolves once the run has ended, or waits for what the script does not answer, or the signal is aborted. */
export async function dryRun(
  services: RunServices,
  start: EventData['RunStarted'],
  script: DryRunScript,
  signal: AbortSignal,
): Promise<RunState> {
  const run = new DryRun(services, start, script, signal);
  await run.toRest();
  return run.state;
}

/** Why a run that is at rest has not completed, in a sentence. */
export function whyUnfinished({ head, escalations, nodes }: RunState): string | undefined {
  if (head.status === 'COMPLETED') return undefined;
  const open = [...escalations.values()].find(({ status }) => status === 'OPEN');
  const waiting = [...nodes.values()].find((node) => waitOf(node)?.type === 'event');
  return head.failureReason ?? open?.summary ?? (waiting && `\`${waiting.spec.id}\` waits for an event.`);
}
