import { setTimeout as sleep } from 'node:timers/promises';
import type { Changes, Topic } from '@reweave/runtime';
import type { Logger } from 'pino';
import { SubscriberQueue } from './subscriber-queue.ts';

/** Between two reads, so that a run that commits a thousand times a second is read a few times. */
const PAUSE_MS = 40;
const RETRY_MS = 1000;
const IDS_PER_ROUND = 400;

interface Follower<Value> {
  queue: SubscriberQueue<Value>;
  only?: string | null;
  accepts(value: Value): boolean;
}

/** Reads each changed record of one topic once, and hands it to every subscriber. It never waits for one of them. */
export class TopicFeed<Value> {
  readonly #followers = new Set<Follower<Value>>();
  readonly #changed = new Set<string>();
  #unsubscribe?: () => void;
  #reading = false;

  constructor(
    private readonly source: { changes: Changes; topic: Topic; log: Logger },
    /** Gives nothing for a record that is gone, or that subscribers need not be sent. */
    private readonly read: (id: string) => Promise<Value | undefined>,
  ) {}

  follow(
    onOverflow: () => void,
    only?: string | null,
    accepts: (value: Value) => boolean = () => true,
  ): SubscriberQueue<Value> {
    const queue = new SubscriberQueue<Value>(onOverflow, () => this.#unfollow(follower));
    const follower = { queue, only, accepts };
    this.#followers.add(follower);
    this.#unsubscribe ??= this.source.changes.subscribe(({ topic, id }) => {
      if (topic !== this.source.topic) return;
      this.#changed.add(id);
      if (!this.#reading) void this.#readChanged();
    });
    return queue;
  }

  #unfollow(follower: Follower<Value>): void {
    this.#followers.delete(follower);
    if (this.#followers.size > 0) return;
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
    this.#changed.clear();
  }

  async #readChanged(): Promise<void> {
    this.#reading = true;
    while (this.#changed.size > 0) {
      const ids = [...this.#changed].slice(0, IDS_PER_ROUND);
      for (const id of ids) this.#changed.delete(id);
      try {
        await this.#deliver(ids);
        await sleep(PAUSE_MS);
      } catch (error) {
        this.source.log.error({ err: error, topic: this.source.topic }, 'Subscribers are held up');
        if (this.#followers.size > 0) for (const id of ids) this.#changed.add(id);
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
    this.#reading = false;
  }

  async #deliver(changed: string[]): Promise<void> {
    const wanted = new Set([...this.#followers].map(({ only }) => only ?? undefined));
    const ids = wanted.has(undefined) ? changed : changed.filter((id) => wanted.has(id));
    const values = await Promise.all(ids.map(this.read));
    for (const [index, id] of ids.entries()) {
      const value = values[index];
      if (value === undefined) continue;
      for (const { queue, only, accepts } of this.#followers)
        if ((only ?? id) === id && accepts(value)) queue.put(id, value);
    }
  }
}
