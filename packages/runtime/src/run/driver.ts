import {
  choose,
  type Decided,
  decide,
  type Input,
  isFinished,
  isRepeatable,
  jobOf,
  type NodeState,
  nextDeadline,
  type Purpose,
  type Request,
  ReweaveError,
  type RunState,
  rejectionOf,
} from '@reweave/engine';
import type { CallRecorder } from '../providers/models.ts';
import { type Batch, type Commit, type CommitResult, isUnavailable, prepareCommit } from '../store/index.ts';
import { sleep } from './clock.ts';
import { type Effectful, Flights, type Tower } from './flights.ts';
import { observationOf, pathStates } from './history.ts';
import type { RunServices } from './services.ts';

const RETRY_COMMIT_MS = 250;

/** The right to write a run, and where its chain ends. A new run has an origin instead of a head. */
export type Tenure = Pick<Batch, 'fence' | 'head' | 'origin'>;

/** `released`: the run is at rest, or has been handed over. `lost`: what was not stored by then never happened. */
export type Ending = 'released' | 'duplicate' | 'lost';

/** What has been decided and not yet stored. */
interface Pending extends Pick<Batch, 'events' | 'answers' | 'observations' | 'disproved' | 'release'> {
  commands: Effectful[];
  waiters: ((isStored: boolean) => void)[];
}

const nothingPending = (): Pending => ({
  events: [],
  answers: [],
  observations: [],
  disproved: [],
  commands: [],
  waiters: [],
});

const isUnsafe = (command: Effectful): boolean => command.type === 'perform' && !isRepeatable(command.job.node.method);

/** The run loop: the engine decides, the store commits, and only then is anything done. It lasts until the run rests. */
export class RunDriver implements Tower {
  readonly ended: Promise<Ending>;
  /** Why a new run could not be stored, or what broke the loop. */
  error?: unknown;
  readonly #flights: Flights;
  #end: (ending: Ending) => void = () => {};
  #pending = nothingPending();
  #isDirty = false;
  #isFlushing = false;
  #isOver = false;
  #holds = 0;

  constructor(
    private readonly services: RunServices,
    readonly state: RunState,
    private tenure: Tenure,
    private draining: boolean,
  ) {
    this.#flights = new Flights(services, this);
    this.ended = new Promise((resolve) => {
      this.#end = resolve;
    });
  }

  /** False from the moment that it lets the run go, though that commit may still be on its way. */
  get isOpen(): boolean {
    return !this.#isOver;
  }

  accept({ events, commands }: Decided): void {
    const pending = this.#pending;
    let conclusion: Input | undefined;
    for (const event of events) pending.events.push(event);
    for (const command of commands) {
      if (command.type === 'observe') {
        const observation = observationOf(this.state, command, this.services.clock.now());
        pending.observations.push(observation);
        if (command.wrong) pending.disproved.push(observation);
      } else if (command.type === 'conclude') {
        const { head, workflow, input } = this.state;
        conclusion = {
          type: 'concluded',
          ...this.services.performer.conclude(command.needs, { runId: head.id, workflow, input }),
        };
      } else {
        pending.commands.push(command);
      }
    }
    if (conclusion) this.#decide(conclusion);
    this.#schedule();
  }

  report(input?: Input): void {
    if (this.#isOver) return;
    try {
      if (input) this.#decide(input);
      this.#schedule();
    } catch (error) {
      this.crash(error);
    }
  }

  /** Resolves with whether all that has been decided so far was stored. */
  stored(): Promise<boolean> {
    if (this.#isOver) return Promise.resolve(false);
    return new Promise((resolve) => {
      this.#pending.waiters.push(resolve);
      this.#schedule();
    });
  }

  /** Keeps the run from being let go while `work` lasts. */
  async holding<T>(work: () => Promise<T>): Promise<T> {
    this.#holds += 1;
    try {
      return await work();
    } finally {
      this.#holds -= 1;
      this.#schedule();
    }
  }

  /** Carries out a request, and resolves with whether that was stored. With an id, its answer is stored along with it. */
  async request(request: Request, requestId?: string): Promise<boolean> {
    let refusal: ReweaveError | undefined;
    try {
      const vetted = await this.holding(() => this.#vet(request));
      if (this.#isOver) return false;
      this.#decide(vetted);
    } catch (error) {
      if (error instanceof ReweaveError) refusal = error;
      else this.crash(error);
    }
    if (requestId) this.#pending.answers.push({ requestId, refusal });
    // A conflict is only reported once the decision that it lost to is stored.
    const isStored = await this.stored();
    if (refusal && isStored && !requestId) throw refusal;
    return isStored;
  }

  recorder(nodeId: string, purpose: Purpose): CallRecorder {
    return {
      calling: async (call) => {
        const node = this.state.nodes.get(nodeId) as NodeState;
        const breakers = call.after && pathStates(this.services.breakers, this.state, node);
        const before = node.attempts.at(-1);
        this.report({ type: 'calling', nodeId, purpose, breakers, ...call });
        const attempt = node.attempts.at(-1);
        return attempt !== before && (await this.stored()) ? attempt?.number : undefined;
      },
      called: (attempt, result) => this.report({ type: 'called', nodeId, attempt, ...result }),
    };
  }

  /** Starts nothing more, and lets the run go once what is in flight has ended or been handed over. */
  drain(): void {
    this.draining = true;
    this.#flights.handOver();
    this.#schedule();
  }

  /** The state in memory can no longer be trusted. What is stored can, and recovery takes it from there. */
  crash(error: unknown): void {
    this.error ??= error;
    this.#finish('lost');
  }

  #decide(input: Input): void {
    const { clock } = this.services;
    this.accept(decide(this.state, input, { now: clock.now(), random: clock.random(), draining: this.draining }));
  }

  /** An output that a person supplies passes the node's whole gate, which takes I/O, before the engine hears of it. */
  async #vet(request: Request): Promise<Request> {
    if (request.type !== 'resolve' || request.decision.output === undefined) return request;
    const { escalation, action } = choose(this.state, request.escalationId, request.decision);
    if (action !== 'PROVIDE_OUTPUT') return request;
    const node = this.state.nodes.get(escalation.nodeId) as NodeState;
    const assignment = this.#flights.assignment(escalation.nodeId, 'CHECK', new AbortController().signal);
    const { output, ...result } = await this.services.performer.vet(
      jobOf(this.state, node),
      request.decision.output,
      assignment,
    );
    const rejection = rejectionOf(node.spec, result);
    if (rejection)
      throw new ReweaveError(
        'BAD_USER_INPUT',
        `The output does not pass the gate of \`${escalation.nodeId}\`: ${rejection.message}`,
      );
    return { ...request, decision: { ...request.decision, output, scores: result.scores } };
  }

  #schedule(): void {
    this.#isDirty = true;
    if (!this.#isFlushing && !this.#isOver) this.#flush().catch((error) => this.crash(error));
  }

  /** When the run next needs an owner, if this one can let it go with what is pending. */
  #release(): Batch['release'] {
    const { status } = this.state.head;
    if (this.#holds > 0 || !this.#flights.isIdle || this.#pending.commands.some((command) => 'job' in command))
      return undefined;
    if (status === 'PAUSED' || isFinished(status)) return { wakeAt: nextDeadline(this.state) };
    return this.draining ? { wakeAt: this.services.clock.now() } : undefined;
  }

  async #flush(): Promise<void> {
    this.#isFlushing = true;
    while (this.#isDirty && !this.#isOver) {
      let taken: { pending: Pending; commit: Commit } | undefined;
      let result: CommitResult | undefined;
      try {
        result = await this.#commit(() => {
          taken ??= this.#take();
          return taken.commit;
        });
      } finally {
        for (const waiter of taken?.pending.waiters ?? []) waiter(result === 'stored');
      }
      if (result !== 'stored' || !taken) return this.#finish(result === 'duplicate' ? result : 'lost');
      this.tenure = { fence: this.tenure.fence, head: taken.commit.head };
      if (!this.error) for (const command of taken.pending.commands) this.#flights.carryOut(command);
      if (taken.pending.release) return this.#finish('released');
    }
    this.#isFlushing = false;
  }

  #take(): { pending: Pending; commit: Commit } {
    if (this.error) throw this.error;
    const pending = { ...this.#pending, release: this.#release() };
    this.#pending = nothingPending();
    this.#isDirty = false;
    this.#isOver = pending.release !== undefined;
    return {
      pending,
      commit: prepareCommit({
        ...pending,
        ...this.tenure,
        state: this.state,
        durable: pending.commands.some(isUnsafe),
      }),
    };
  }

  /** A full disk or a locked database holds the run until it clears. Only a run that is not stored yet is refused. */
  async #commit(take: () => Commit): Promise<CommitResult> {
    const { store, clock, log } = this.services;
    for (let tries = 1; ; tries += 1) {
      try {
        return await store.journal.commit(take);
      } catch (error) {
        if (!isUnavailable(error) || this.tenure.origin) throw error;
        if (tries === 1)
          log.warn({ runId: this.state.head.id }, `The run waits for its store. ${(error as Error).message}`);
        await sleep(clock, RETRY_COMMIT_MS);
      }
    }
  }

  #finish(ending: Ending): void {
    this.#isOver = true;
    this.#flights.stop();
    for (const waiter of this.#pending.waiters.splice(0)) waiter(false);
    this.#end(ending);
  }
}
