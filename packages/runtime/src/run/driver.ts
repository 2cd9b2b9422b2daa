import { EventEmitter, once } from 'node:events';
import {
  admissionOf,
  copyValue,
  type Decided,
  decide,
  type Input,
  type InputOf,
  type Instance,
  isFinished,
  nextWakeAt,
  type Purpose,
  type Renderer,
  type Request,
  ReweaveError,
  type RunState,
  revisionOf,
  type Workflow,
} from '@reweave/engine';
import { HANDOVER } from '../actions/performer.ts';
import type { CallRecorder } from '../providers/models.ts';
import type { Exchange, ExchangePart } from '../store/exchanges.ts';
import type { Batch } from '../store/index.ts';
import { isSuspended } from '../waiting/rest.ts';
import { type CommitDriver, CommitLine, type DriverEnding, type Ownership } from './commit-line.ts';
import { EventWaits } from './event-waits.ts';
import { ExchangeBuffer } from './exchange-buffer.ts';
import { type Effectful, type FlightDriver, Flights } from './flights.ts';
import { observationOf, pathStates } from './history.ts';
import { makeDecisionLazy, makeStateLazy } from './lazy-values.ts';
import { ReleaseDelay } from './release-delay.ts';
import type { RunServices } from './services.ts';
import { vetRequest } from './vet-request.ts';

/** The run loop: the engine decides, the store commits, and only then is anything done. It lasts until the run is released. */
export class RunDriver implements FlightDriver, CommitDriver {
  readonly ended: Promise<DriverEnding>;
  readonly fence: number;
  /** Why a new run could not be stored, or what broke the loop. */
  error?: unknown;
  #render: Renderer;
  readonly #flights: Flights;
  readonly #eventWaits: EventWaits;
  readonly #releaseDelay: ReleaseDelay;
  readonly #line: CommitLine;
  readonly #exchanges: ExchangeBuffer;
  readonly #decisions = new EventEmitter().setMaxListeners(0);
  readonly #leaving = new AbortController();
  #end: (ending: DriverEnding) => void = () => {};
  #holds = 0;

  constructor(
    private readonly services: RunServices,
    readonly state: RunState,
    ownership: Ownership,
    private draining: boolean,
    isCrowded: () => boolean,
  ) {
    this.fence = ownership.fence;
    makeStateLazy(state);
    this.#render = this.#rendererFor(state.workflow);
    this.#flights = new Flights(services, this);
    this.#eventWaits = new EventWaits(services, this);
    this.#releaseDelay = new ReleaseDelay(services.clock, state, isCrowded, () => this.reconsider());
    this.#line = new CommitLine(services, this, ownership);
    this.#exchanges = new ExchangeBuffer(services.clock, () => this.#line.schedule());
    this.ended = new Promise((resolve) => {
      this.#end = resolve;
    });
  }

  get isOpen(): boolean {
    return this.#line.isOpen;
  }

  accept(decided: Decided): void {
    const { events, commands } = decided;
    const { pending } = this.#line;

    makeDecisionLazy(this.state, decided);
    if (events.length > 0) this.#releaseDelay.noteActivity();
    for (const event of events) pending.events.push(event);
    for (const command of commands) {
      if (command.type !== 'observe') pending.commands.push(command);
      else pending.observations.push(observationOf(this.state, command, this.services.clock.now()));
    }

    this.#line.schedule();
  }

  report(input?: Input): void {
    if (!this.isOpen) return;
    try {
      if (input) this.#decide(input);
      else this.#line.schedule();
    } catch (error) {
      this.crash(error);
    }
  }

  wake(nodeId?: string): void {
    if (nodeId === undefined || !this.#eventWaits.wakeAfterLook(nodeId)) this.report({ type: 'woke', nodeId });
  }

  /** Releases the run, if that has become possible with nothing new to store. */
  reconsider(): void {
    if (this.isOpen && this.release()) this.#line.schedule();
  }

  /** An event of this topic has been sent. */
  hear(topic: string): void {
    this.#eventWaits.hear(topic);
  }

  /** Resolves with whether all that has been decided so far was stored. */
  stored(): Promise<boolean> {
    return this.#line.stored();
  }

  /** Keeps the run from being let go while `work` lasts. */
  async holding<T>(work: () => Promise<T>): Promise<T> {
    this.#holds += 1;
    try {
      return await work();
    } finally {
      this.#holds -= 1;
      this.#line.schedule();
    }
  }

  /** Carries out a request, and resolves with whether that was stored. With an id, its answer is stored along with it. */
  async request(request: Request, requestId?: string): Promise<boolean> {
    let refusal: ReweaveError | undefined;
    try {
      const vetted = await this.holding(() => vetRequest(this.services, this, request, this.#leaving.signal));
      if (!vetted || !this.isOpen) return false;
      if (vetted.type === 'redo') this.#redo(vetted);
      else this.#decide(vetted);
    } catch (error) {
      if (error instanceof ReweaveError) refusal = error;
      else this.crash(error);
    }
    if (requestId) this.#line.pending.answers.push({ requestId, refusal });
    // A conflict is only reported once the decision that it lost to is stored.
    const isStored = await this.stored();
    if (refusal && isStored && !requestId) throw refusal;
    return isStored;
  }

  recorder(nodeId: string, purpose: Purpose): CallRecorder {
    return {
      calling: async ({ sent, ...call }, signal) => {
        const wanted = { size: call.size, isHedge: call.after !== undefined };
        while (
          purpose !== 'UNDO' &&
          this.isOpen &&
          !signal?.aborted &&
          admissionOf(this.state, nodeId, wanted) === 'wait'
        )
          await this.#nextDecision(signal);
        if (signal?.aborted) return undefined;
        const node = this.state.nodes.get(nodeId) as Instance;
        const breakers = call.after && pathStates(this.services.breakers, this.state, node);
        const before = node.attempts.at(-1);
        this.report({ type: 'calling', nodeId, purpose, breakers, ...call });
        const attempt = node.attempts.at(-1);
        if (!attempt || attempt === before) return undefined;
        if (sent) this.#exchanges.record(nodeId, attempt.number, { sent });
        return (await this.stored()) ? attempt.number : undefined;
      },
      called: (attempt, { received, ...result }) => {
        if (received) this.#exchanges.record(nodeId, attempt, { received });
        this.report({ type: 'called', nodeId, attempt, ...result });
      },
    };
  }

  recordExchange(nodeId: string, part: ExchangePart): void {
    const attempt = this.state.nodes.get(nodeId)?.attempts.findLast(({ inner }) => !inner);
    if (attempt && !attempt.model && attempt.finishedAt === undefined)
      this.#exchanges.record(nodeId, attempt.number, part);
  }

  /** Starts nothing more, and lets the run go once what is in flight has ended or been handed over. */
  drain(): void {
    this.draining = true;
    this.#flights.handOver();
    this.#line.schedule();
  }

  /** Drains for a shutdown, which does not wait for the check of an output that a person has supplied. */
  leave(): void {
    this.#leaving.abort(HANDOVER);
    this.drain();
  }

  /** The state in memory can no longer be trusted. What is stored can, and recovery takes it from there. */
  crash(error: unknown): void {
    this.end('lost', error);
  }

  takeExchanges(): Exchange[] {
    return this.#exchanges.take();
  }

  carryOut(command: Effectful): void {
    if (command.type === 'listen') this.#eventWaits.listen(command);
    else if (!this.#wakesAfterLook(command)) this.#flights.carryOut(command);
  }

  release(): Batch['release'] {
    const { head, index } = this.state;
    const flights = this.#flights;
    const hasOrders = this.#line.pending.commands.some((command) => 'job' in command || command.type === 'listen');
    if (this.#holds > 0 || hasOrders || !this.#eventWaits.isIdle) return undefined;
    if (isFinished(head.status)) return flights.isIdle ? { wakeAt: nextWakeAt(this.state) } : undefined;
    // A task that was handed over may not have reached its queue, so the next owner must ask for it again.
    const canWait = isSuspended(head.status) && flights.areAllQueued(index.counts.tasks);
    // It is due at once, also by a clock that is set back before the next owner looks.
    const dueAt = Math.min(head.startedAt, this.services.clock.now());
    if (!canWait) return this.draining && flights.isIdle ? { wakeAt: dueAt } : undefined;
    if (!this.draining && this.#releaseDelay.holds()) return undefined;
    const expectsNews = index.counts.tasks + index.counts.listening > 0 || head.awaitsTurn;
    return { wakeAt: nextWakeAt(this.state), expectsNews };
  }

  end(ending: DriverEnding, error?: unknown): void {
    this.error ??= error;
    this.#line.cut();
    // The check of a supplied output may be a task that no worker is given any more.
    if (ending === 'lost') this.#leaving.abort(HANDOVER);
    this.#flights.stop();
    this.#eventWaits.stop();
    this.#releaseDelay.stop();
    this.#exchanges.stop();
    this.#decisions.emit('decided');
    this.#end(ending);
  }

  /** A wait for an event whose time has passed gets no timer, or the run could be released first, and be due again at once. */
  #wakesAfterLook(command: Effectful): boolean {
    if (command.type !== 'wake' || command.nodeId === undefined) return false;
    return command.at <= this.services.clock.now() && this.#eventWaits.wakeAfterLook(command.nodeId);
  }

  async #nextDecision(signal?: AbortSignal): Promise<void> {
    await once(this.#decisions, 'decided', { signal }).catch(() => {});
  }

  #rendererFor(workflow: Workflow): Renderer {
    const run = { runId: this.state.head.id, workflow, input: null };
    return this.services.performer.renderer(copyValue(this.state, 'input', run));
  }

  /** The decision that redefines the run may also start steps, whose templates read the new vars and secrets. */
  #redo(request: InputOf<'redo'>): void {
    const nodeIds = request.escalationIds.flatMap((id) => this.state.escalations.get(id)?.nodeId ?? []);
    const render = this.#rendererFor(revisionOf(this.state, request.current, nodeIds).workflow);
    this.#decide(request, render);
    this.#render = render;
  }

  #decide(input: Input, render = this.#render): void {
    const { clock } = this.services;
    this.accept(
      decide(this.state, input, {
        now: clock.now(),
        random: clock.random(),
        render,
        draining: this.draining,
      }),
    );
    this.#decisions.emit('decided');
  }
}
