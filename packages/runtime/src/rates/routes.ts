import type { Clock } from '../run/clock.ts';
import type { Settings } from '../settings/settings.ts';
import type { PaceTable } from '../store/learned-paces.ts';
import type { Patience } from './learned-pace.ts';
import { RouteCall } from './route-call.ts';
import { RouteLine } from './route-line.ts';
import { SharedPace } from './shared-pace.ts';

/** A limit by the minute is waited out, with time to spare. */
const LONGEST_WAIT_MS = 75_000;
/** With the default cooldown of a breaker, that is the same. */
const COOLDOWNS = 2.5;
const IDLE_MS = 120_000;

/** The services and models that a tenant's runs call from this process, each at the pace that its refusals have taught. */
export class PacedRoutes {
  readonly #lines = new Map<string, RouteLine>();
  readonly #steps = new Map<string, RouteCall>();
  readonly #patience: Patience;
  #sweptAt: number;

  constructor(
    private readonly table: PaceTable,
    private readonly clock: Clock,
    { retry, breaker }: Pick<Settings, 'retry' | 'breaker'>,
  ) {
    const waitMs = Math.min(LONGEST_WAIT_MS, retry.maxWaitMs);
    this.#patience = { waitMs, refusalsMs: Math.min(waitMs, COOLDOWNS * breaker.cooldownMs) };
    this.#sweptAt = clock.steady();
  }

  /** Calls of different workflows take turns. */
  call(route: string, workflow: string): RouteCall {
    this.#sweep();
    const line =
      this.#lines.get(route) ??
      new RouteLine(new SharedPace(route, this.table, this.clock), this.clock, this.#patience);
    this.#lines.set(route, line);
    return new RouteCall(line, workflow);
  }

  /** The call of a step that may be held: the same one through all its starts, until it has passed or failed. */
  ofStep(route: string, { runId, workflow }: { runId: string; workflow: { name: string } }, nodeId: string): RouteCall {
    const key = `${route} ${runId} ${nodeId}`;
    const call = this.#steps.get(key) ?? this.call(route, workflow.name);
    this.#steps.set(key, call);
    call.onSettled = () => this.#steps.delete(key);
    return call;
  }

  /** Drops the routes that are no longer called, and the calls of steps that never came back for their turn. */
  #sweep(): void {
    const since = this.clock.steady() - IDLE_MS;
    if (this.#sweptAt > since) return;
    this.#sweptAt = this.clock.steady();
    for (const [route, line] of this.#lines) if (line.isIdleSince(since)) this.#lines.delete(route);
    for (const [key, call] of this.#steps) if (!call.isWaiting) this.#steps.delete(key);
  }
}
