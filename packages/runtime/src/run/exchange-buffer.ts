import type { Exchange, ExchangePart } from '../store/exchanges.ts';
import type { Clock } from './clock.ts';

/** Most attempts end sooner than this, and their record then goes with the commit of their result. */
const LONGEST_WAIT_MS = 250;

/** Holds what attempts have sent and received until the run's next commit. */
export class ExchangeBuffer {
  readonly #unstored = new Map<string, Exchange>();
  #dueAt = 0;
  #cancelTimer?: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly askForCommit: () => void,
  ) {}

  record(nodeId: string, attempt: number, part: ExchangePart): void {
    const key = `${attempt} ${nodeId}`;
    if (this.#unstored.size === 0) this.#dueAt = this.clock.steady() + LONGEST_WAIT_MS;
    this.#unstored.set(key, Object.assign(this.#unstored.get(key) ?? { nodeId, attempt }, part));
    this.#cancelTimer ??= this.clock.after(LONGEST_WAIT_MS, () => this.#look());
  }

  /** It leaves the timer running, as setting one for each step costs more than a look that finds nothing due. */
  take(): Exchange[] {
    const taken = [...this.#unstored.values()];
    this.#unstored.clear();
    return taken;
  }

  stop(): void {
    this.#unstored.clear();
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
  }

  #look(): void {
    this.#cancelTimer = undefined;
    if (this.#unstored.size === 0) return;
    const leftMs = this.#dueAt - this.clock.steady();
    if (leftMs >= 1) this.#cancelTimer = this.clock.after(leftMs, () => this.#look());
    else this.askForCommit();
  }
}
