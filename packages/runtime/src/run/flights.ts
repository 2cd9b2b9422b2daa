import {
  type Command,
  type CommandOf,
  type Input,
  isRepeatable,
  type NodeState,
  type Outcome,
  type Purpose,
  type RunState,
  rejectionOf,
} from '@reweave/engine';
import { type Assignment, HANDOVER } from '../actions/performer.ts';
import type { CallRecorder } from '../providers/models.ts';
import { sleep } from './clock.ts';
import { circumstancesOf } from './history.ts';
import { Permits } from './permits.ts';
import type { RunServices } from './services.ts';

/** How long an undoable action may go on once it is no longer wanted, so that its undo can have its output. */
const PATIENCE_MS = 10_000;
/** How long work that can be repeated may go on into a shutdown. */
const HANDOVER_GRACE_MS = 2000;

type Work = CommandOf<'perform' | 'check' | 'review' | 'plan' | 'undo'>;
export type Effectful = Exclude<Command, CommandOf<'conclude' | 'observe'>>;

const PURPOSES: Record<Work['type'], Purpose> = {
  perform: 'ACTION',
  check: 'CHECK',
  review: 'REVIEW',
  plan: 'PLAN',
  undo: 'UNDO',
};

interface Flight {
  work: Work;
  controller: AbortController;
  cancelTimer?: () => void;
}

/** The driver, as the work that it has ordered sees it. */
export interface Tower {
  state: RunState;
  /** With no input, the work has been left for the next owner. */
  report(input?: Input): void;
  recorder(nodeId: string, purpose: Purpose): CallRecorder;
  crash(error: unknown): void;
}

/** Carries out a run's commands, and reports what came of each. */
export class Flights {
  readonly #flying = new Set<Flight>();
  readonly #byNode = new Map<string, Flight>();
  readonly #timers = new Map<string, () => void>();
  readonly #permits: Permits;
  #isHandingOver = false;

  constructor(
    private readonly services: RunServices,
    private readonly tower: Tower,
  ) {
    this.#permits = new Permits(services.breakers);
  }

  get isIdle(): boolean {
    return this.#flying.size === 0;
  }

  carryOut(command: Effectful): void {
    const { breakers, clock } = this.services;
    const crash = (error: unknown): void => this.tower.crash(error);
    if (command.type === 'count') {
      this.#permits.count(command).catch(crash);
    } else if (command.type === 'halfOpen') {
      breakers.halfOpen(command.breakers, 'A repair changed the graph around it.').catch(crash);
    } else if (command.type === 'wake') {
      const { nodeId, at } = command;
      this.#timers.get(nodeId)?.();
      this.#timers.set(
        nodeId,
        clock.after(at - clock.now(), () => this.tower.report({ type: 'woke', nodeId })),
      );
    } else if (command.type === 'interrupt') {
      this.#end(this.#byNode.get(command.nodeId), command.patient ? PATIENCE_MS : 0);
    } else {
      this.#fly(command).catch(crash);
    }
  }

  /** Ends the work that the next owner can take over. What is not safe to repeat, and any undo, is waited for. */
  handOver(): void {
    this.#isHandingOver = true;
    for (const flight of this.#flying) this.#handOver(flight);
  }

  /** The run is no longer this process's. */
  stop(): void {
    for (const cancel of this.#timers.values()) cancel();
    for (const flight of this.#flying) this.#end(flight, 0, HANDOVER);
    this.#permits.releaseAll();
  }

  assignment(nodeId: string, purpose: Purpose, signal: AbortSignal): Assignment {
    const { head, workflow, input } = this.tower.state;
    return { runId: head.id, workflow, input, signal, recorder: this.tower.recorder(nodeId, purpose) };
  }

  #handOver(flight: Flight): void {
    const { type, job } = flight.work;
    if (flight.cancelTimer || type === 'undo') return;
    if (type === 'perform' && job.node.method.action.type === 'worker') this.#end(flight, 0, HANDOVER);
    else if (type !== 'perform' || isRepeatable(job.node.method)) this.#end(flight, HANDOVER_GRACE_MS, HANDOVER);
  }

  #end(flight: Flight | undefined, afterMs: number, reason?: string): void {
    if (!flight) return;
    flight.cancelTimer?.();
    if (afterMs === 0) flight.controller.abort(reason);
    else flight.cancelTimer = this.services.clock.after(afterMs, () => flight.controller.abort(reason));
  }

  async #fly(work: Work): Promise<void> {
    const flight: Flight = { work, controller: new AbortController() };
    const nodeId = work.job.node.id;
    const { signal } = flight.controller;
    this.#flying.add(flight);
    if (work.type !== 'undo') this.#byNode.set(nodeId, flight);
    if (this.#isHandingOver) this.#handOver(flight);
    const node = this.tower.state.nodes.get(nodeId) as NodeState;
    const answer = await this.#answer(work, node, this.assignment(nodeId, PURPOSES[work.type], signal));
    flight.cancelTimer?.();
    this.#flying.delete(flight);
    if (work.type !== 'undo') this.#byNode.delete(nodeId);
    const wasCutShort = signal.reason === HANDOVER && work.type !== 'perform' && work.type !== 'undo';
    this.tower.report(wasCutShort ? { type: 'handedOver', nodeId } : answer);
  }

  async #answer(work: Work, node: NodeState, assignment: Assignment): Promise<Input | undefined> {
    const { services, tower } = this;
    const { performer } = services;
    const nodeId = node.spec.id;
    switch (work.type) {
      case 'perform': {
        const outcome = await this.#perform(work, assignment);
        if (
          outcome.type === 'handedOver' &&
          work.job.node.method.action.type === 'worker' &&
          node.flight?.type === 'perform'
        )
          return undefined;
        const output = outcome.type === 'output' ? outcome.output : undefined;
        const failed = outcome.type === 'failure' || (outcome.type === 'output' && !!rejectionOf(node.spec, outcome));
        return {
          type: 'performed',
          nodeId,
          outcome,
          circumstances: await circumstancesOf(services, tower.state, node, { failed, output }),
        };
      }
      case 'check': {
        const result = await performer.check(work, assignment);
        const found = { failed: !!rejectionOf(node.spec, result), output: work.output };
        return {
          type: 'checked',
          nodeId,
          result,
          circumstances: await circumstancesOf(services, tower.state, node, found),
        };
      }
      case 'review': {
        const verdicts = await performer.review(work, assignment);
        const found = { failed: true, output: work.output };
        return {
          type: 'reviewed',
          nodeId,
          verdicts,
          circumstances: await circumstancesOf(services, tower.state, node, found),
        };
      }
      case 'plan':
        return { type: 'planned', nodeId, ...(await performer.plan(work, assignment)) };
      case 'undo':
        if (work.delayMs > 0) await sleep(services.clock, work.delayMs);
        if (assignment.signal.aborted) return undefined;
        return { type: 'undone', nodeId, key: work.job.key, failure: await performer.undo(work, assignment) };
    }
  }

  async #perform(work: CommandOf<'perform'>, assignment: Assignment): Promise<Outcome> {
    const failure = await this.#permits.admit(work.job.node.id, work.breakers, assignment.signal);
    return failure ? { type: 'failure', failure } : this.services.performer.perform(work, assignment);
  }
}
