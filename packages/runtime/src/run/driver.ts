import { EventEmitter, once } from 'node:events';
import {
  admissionOf,
  type Decided,
  decide,
  type Input,
  type Instance,
  isFinished,
  nextWakeAt,
  type Purpose,
  type Renderer,
  type Request,
  ReweaveError,
  type RunState,
  type RunStatus,
} from '@reweave/engine';
import { HANDOVER } from '../actions/performer.ts';
import type { CallRecorder } from '../providers/models.ts';
import type { Exchange, ExchangePart } from '../store/exchanges.ts';
import type { Batch } from '../store/index.ts';
import { vetted } from './answers.ts';
import { type Author, CommitLine, type Ending, type Tenure } from './commit-line.ts';
import { ExchangeBuffer } from './exchange-buffer.ts';
import { type Effectful, Flights, type Tower } from './flights.ts';
import { observationOf, pathStates } from './history.ts';
import type { RunServices } from './services.ts';

export function isAtRest(status: RunStatus): boolean {
  return status === 'PAUSED' || isFinished(status);
}

/** The run loop: the engine decides, the store commits, and only then is anything done. It lasts until the run rests. */
export class RunDriver implements Tower, Author {
  readonly ended: Promise<Ending>;
  readonly fence: number;
  /** Why a new run could not be stored, or what broke the loop. */
  error?: unknown;
  readonly #render: Renderer;
  readonly #flights: Flights;
  readonly #line: CommitLine;
  readonly #exchanges: ExchangeBuffer;
  readonly #decisions = new EventEmitter().setMaxListeners(0);
  readonly #leaving = new AbortController();
  #end: (ending: Ending) => void = () => {};
  #holds = 0;

  constructor(
    private readonly services: RunServices,
    readonly state: RunState,
    tenure: Tenure,
    private draining: boolean,
  ) {
    this.fence = tenure.fence;
    this.#render = services.performer.renderer({ runId: state.head.id, workflow: state.workflow, input: state.input });
    this.#flights = new Flights(services, this);
    this.#line = new CommitLine(services, this, tenure);
    this.#exchanges = new ExchangeBuffer(services.clock, () => this.#line.schedule());
    this.ended = new Promise((resolve) => {
      this.#end = resolve;
    });
  }

  get isOpen(): boolean {
    return this.#line.isOpen;
  }

  accept({ events, commands }: Decided): void {
    const { pending } = this.#line;

    for (const event of events) pending.events.push(event);
    for (const command of commands) {
      if (command.type === 'observe') {
        const observation = observationOf(this.state, command, this.services.clock.now());
        pending.observations.push(observation);
        if (command.wrong) pending.disproved.push(observation);
      } else if (command.type !== 'listen') {
        pending.commands.push(command);
      }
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
      const sound = await this.holding(() => vetted(this.services, this, request, this.#leaving.signal));
      if (!sound || !this.isOpen) return false;
      this.#decide(sound);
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
    const attempt = this.state.nodes.get(nodeId)?.attempts.at(-1);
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
    this.#flights.carryOut(command);
  }

  release(): Batch['release'] {
    if (this.#holds > 0 || !this.#flights.isIdle || this.#line.pending.commands.some((command) => 'job' in command))
      return undefined;
    if (isAtRest(this.state.head.status)) return { wakeAt: nextWakeAt(this.state) };
    return this.draining ? { wakeAt: this.services.clock.now() } : undefined;
  }

  end(ending: Ending, error?: unknown): void {
    this.error ??= error;
    this.#line.cut();
    this.#flights.stop();
    this.#exchanges.stop();
    this.#decisions.emit('decided');
    this.#end(ending);
  }

  async #nextDecision(signal?: AbortSignal): Promise<void> {
    await once(this.#decisions, 'decided', { signal }).catch(() => {});
  }

  #decide(input: Input): void {
    const { clock } = this.services;
    this.accept(
      decide(this.state, input, {
        now: clock.now(),
        random: clock.random(),
        render: this.#render,
        draining: this.draining,
      }),
    );
    this.#decisions.emit('decided');
  }
}
