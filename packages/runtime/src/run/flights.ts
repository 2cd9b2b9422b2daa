import { type Command, type CommandOf, flightOf, type Input, type Instance, isRepeatable } from '@reweave/engine';
import { type Assignment, HANDOVER } from '../actions/performer.ts';
import { Stop } from '../actions/stop.ts';
import { assignmentOf, examined, PURPOSES, performed, type WorkDriver } from './answers.ts';
import { sleep } from './clock.ts';
import { Permits } from './permits.ts';
import type { RunServices } from './services.ts';

/** How long an undoable action may go on once it is no longer wanted, so that its undo can have its output. */
export const PATIENCE_MS = 5000;
/** How long work that can be repeated may go on into a shutdown. */
const HANDOVER_GRACE_MS = 2000;

type Work = CommandOf<'pace' | 'perform' | 'check' | 'review' | 'plan' | 'undo'>;
export type Effectful = Exclude<Command, CommandOf<'observe'>>;

interface Flight {
  work: Work;
  stop: Stop;
  /** It waits for a breaker's leave, or sits out a back-off, so nothing is lost by ending it. */
  isWaiting?: boolean;
  cancelTimer?: () => void;
}

export interface FlightDriver extends WorkDriver {
  /** With no input, the work has been left for the next owner. */
  report(input?: Input): void;
  /** The time has come that the engine asked to be woken at. */
  wake(nodeId?: string): void;
  stored(): Promise<boolean>;
  crash(error: unknown): void;
  /** The run may now be ready for release. */
  reconsider(): void;
}

export function isUnsafe(command: Effectful): boolean {
  return command.type === 'perform' && !isRepeatable(command.job.node.method);
}

/** A worker's task outlives this process, and cannot be answered through one that is shutting down. */
function isTask({ type, job: { node } }: Work): boolean {
  const actions: Partial<Record<Work['type'], { type: string }>> = {
    perform: node.method.action,
    check: node.check,
    undo: node.method.undo,
  };
  return actions[type]?.type === 'worker';
}

/** Carries out a run's commands, and reports what came of each. */
export class Flights {
  readonly #flying = new Set<Flight>();
  /** Those whose task is in its queue, where it needs no process. */
  readonly #queued = new Set<Flight>();
  readonly #byNode = new Map<string, Flight>();
  readonly #timers = new Map<string | undefined, () => void>();
  readonly #permits: Permits;
  #isHandingOver = false;

  constructor(
    private readonly services: RunServices,
    private readonly driver: FlightDriver,
  ) {
    this.#permits = new Permits(services.breakers);
  }

  get isIdle(): boolean {
    return this.#flying.size === 0;
  }

  /** Whether all that is in flight is this many tasks, each in its queue. */
  areAllQueued(tasks: number): boolean {
    return this.#flying.size === tasks && this.#queued.size === tasks;
  }

  carryOut(command: Exclude<Effectful, CommandOf<'listen'>>): void {
    const { breakers, clock } = this.services;
    const crash = (error: unknown): void => this.driver.crash(error);
    if (command.type === 'count') {
      this.#permits.count(command).catch(crash);
    } else if (command.type === 'halfOpen') {
      breakers.halfOpen(command.breakers, command.reason).catch(crash);
    } else if (command.type === 'wake') {
      const { nodeId, at } = command;
      const wake = (): void => this.driver.wake(nodeId);
      this.#timers.get(nodeId)?.();
      this.#timers.set(nodeId, clock.after(at - clock.now(), wake));
    } else if (command.type === 'interrupt') {
      const flight = this.#byNode.get(command.nodeId);
      if (flight) this.#end(flight, command.patient && !flight.isWaiting ? PATIENCE_MS : 0);
    } else {
      this.#fly(command).catch(crash);
    }
  }

  /** Ends the work that the next owner can take over. What is not safe to repeat, and an undo, is waited for. */
  handOver(): void {
    this.#isHandingOver = true;
    for (const flight of this.#flying) this.#handOver(flight);
  }

  /** The run is no longer this process's. */
  stop(): void {
    for (const cancel of this.#timers.values()) cancel();
    for (const flight of this.#flying) this.#end(flight, 0, HANDOVER);
    this.#permits.close();
  }

  #handOver(flight: Flight): void {
    const { work } = flight;
    const isUnwanted = flight.cancelTimer !== undefined;
    if (isTask(work) || work.type === 'pace' || (work.type === 'undo' && flight.isWaiting))
      this.#end(flight, 0, isUnwanted ? undefined : HANDOVER);
    else if (!isUnwanted && work.type !== 'undo' && !isUnsafe(work)) this.#end(flight, HANDOVER_GRACE_MS, HANDOVER);
  }

  #end(flight: Flight, afterMs: number, reason?: string): void {
    this.#queued.delete(flight);
    flight.cancelTimer?.();
    if (afterMs === 0) flight.stop.abort(reason);
    else flight.cancelTimer = this.services.clock.after(afterMs, () => flight.stop.abort(reason));
  }

  async #fly(work: Work): Promise<void> {
    const flight: Flight = { work, stop: new Stop(), isWaiting: true };
    const nodeId = work.job.node.id;
    this.#flying.add(flight);
    if (work.type !== 'undo') this.#byNode.set(nodeId, flight);
    if (this.#isHandingOver) this.#handOver(flight);
    const assignment = assignmentOf(this.driver, nodeId, PURPOSES[work.type], flight.stop);
    if (work.type === 'perform') {
      assignment.onQueued = () => this.#noteQueued(flight);
      assignment.markRepeatable = () => {
        this.driver.report({ type: 'repeatable', nodeId });
        return this.driver.stored();
      };
    }
    const answer = await this.#answer(flight, assignment);
    flight.cancelTimer?.();
    this.#flying.delete(flight);
    this.#queued.delete(flight);
    if (work.type !== 'undo') this.#byNode.delete(nodeId);
    this.driver.report(answer);
  }

  #noteQueued(flight: Flight): void {
    if (flight.stop.aborted || flight.cancelTimer) return;
    this.#queued.add(flight);
    this.driver.reconsider();
  }

  async #answer(flight: Flight, assignment: Assignment): Promise<Input | undefined> {
    const { work } = flight;
    if (work.type === 'perform') return this.#perform(flight, work, assignment);
    if (work.type === 'undo') return this.#undo(flight, work, assignment);
    const answer = await examined(this.services, this.driver.state, work, assignment);
    return assignment.stop.reason === HANDOVER ? { type: 'handedOver', nodeId: work.job.node.id } : answer;
  }

  async #perform(flight: Flight, work: CommandOf<'perform'>, assignment: Assignment): Promise<Input | undefined> {
    const { services, driver } = this;
    const nodeId = work.job.node.id;
    const failure = await this.#permits.admit(nodeId, work.breakers, assignment.stop);
    flight.isWaiting = false;
    const outcome = failure
      ? ({ type: 'failure', failure } as const)
      : await services.performer.perform(work, assignment);
    const isStillOut = outcome.type === 'handedOver' && isTask(work);
    if (isStillOut && flightOf(driver.state.nodes.get(nodeId) as Instance)?.type === 'perform') return undefined;
    return performed(services, driver.state, nodeId, outcome);
  }

  async #undo(flight: Flight, work: CommandOf<'undo'>, assignment: Assignment): Promise<Input | undefined> {
    const { signal } = assignment.stop;
    if (work.delayMs > 0) await sleep(this.services.clock, work.delayMs, signal);
    if (signal.aborted) return undefined;
    flight.isWaiting = false;
    const failure = await this.services.performer.undo(work, assignment);
    if (failure && signal.aborted) return undefined;
    return { type: 'undone', nodeId: work.job.node.id, key: work.job.key, failure };
  }
}
