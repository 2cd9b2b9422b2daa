import type { Clock } from '../run/clock.ts';
import type { PaceRow, PaceTable } from '../store/learned-paces.ts';
import { afterStart, isForgotten, isPaceSuspended, type LearnedPace, type PaceTicket } from './learned-pace.ts';

/** How often a process that calls a route looks whether another has learned its pace. */
const LOOK_EVERY_MS = 1000;

type Change = (pace: LearnedPace | undefined) => LearnedPace | undefined;

/** One route's pace, as all processes keep it. While the store is unavailable, this process goes by its own view. */
export class SharedPace {
  #row: PaceRow = { version: 0 };
  /** What this process has learned and not yet stored. It is applied again if another has written meanwhile. */
  #changes: Change[] = [];
  #view?: LearnedPace;
  #lookedAt = -Infinity;

  constructor(
    private readonly route: string,
    private readonly table: PaceTable,
    private readonly clock: Clock,
  ) {}

  /** As this process last saw it. */
  get known(): LearnedPace | undefined {
    return this.#unlessForgotten(this.#view);
  }

  /** The same, unless it is suspended. */
  get inForce(): LearnedPace | undefined {
    const pace = this.known;
    return pace && !isPaceSuspended(pace, this.clock.now()) ? pace : undefined;
  }

  change(change: Change): void {
    this.#changes.push(change);
    this.#view = change(this.known);
  }

  /**
   * Stores the changes, and starts as many of the `wanted` calls as the pace allows now. `waiting` is how many there are
   * in all. One call of this must end before the next begins.
   */
  async start(wanted: number, waiting: number): Promise<PaceTicket[]> {
    if (this.clock.steady() - this.#lookedAt >= LOOK_EVERY_MS) await this.#look();
    for (;;) {
      const now = this.clock.now();
      const applied = this.#changes.length;
      const [pace, tickets] = started(this.known, wanted, waiting, now);
      if (!pace || (applied === 0 && pace === this.#view)) {
        this.#changes = [];
        return tickets;
      }
      const isStored = await this.table.write(this.route, this.#row.version, pace, now).catch(() => undefined);
      if (isStored === false && (await this.#look())) continue;
      this.#changes.splice(0, applied);
      this.#keep({ version: this.#row.version + Number(isStored === true), pace });
      return tickets;
    }
  }

  async #look(): Promise<boolean> {
    const row = await this.table.read(this.route).catch(() => undefined);
    this.#lookedAt = this.clock.steady();
    if (row && row.version !== this.#row.version) this.#keep(row);
    return row !== undefined;
  }

  #keep(row: PaceRow): void {
    this.#row = row;
    this.#view = this.#changes.reduce((pace, change) => change(pace), this.#unlessForgotten(row.pace));
  }

  #unlessForgotten(pace: LearnedPace | undefined): LearnedPace | undefined {
    return pace && !isForgotten(pace, this.clock.now()) ? pace : undefined;
  }
}

function started(
  known: LearnedPace | undefined,
  wanted: number,
  waiting: number,
  now: number,
): [LearnedPace | undefined, PaceTicket[]] {
  if (!known || isPaceSuspended(known, now))
    return [known, Array.from({ length: wanted }, () => ({ at: now, place: 0 }))];
  const tickets: PaceTicket[] = [];
  let pace = known;
  while (tickets.length < wanted && pace.freeAt <= now) {
    const [next, ticket] = afterStart(pace, now, waiting - tickets.length - 1);
    tickets.push(ticket);
    pace = next;
  }
  return [pace, tickets];
}
