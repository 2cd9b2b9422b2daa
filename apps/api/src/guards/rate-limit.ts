import { ReweaveError } from '@reweave/engine';
import { MINUTE_MS } from '@reweave/runtime';

export class RateExceededError extends ReweaveError {
  constructor(
    perMinute: number,
    readonly retryAfterSeconds: number,
  ) {
    super(
      'LIMIT_EXCEEDED',
      `This token is over its limit of ${perMinute} requests a minute (the setting limits.requestsPerMinute). Try again in ${retryAfterSeconds} s.`,
    );
  }
}

/** A bucket for each token, which holds a minute's requests and refills evenly. */
export class RateLimit {
  readonly #buckets = new Map<string, { left: number; at: number }>();

  constructor(private readonly perMinute: number) {}

  take(tokenId: string, now = performance.now()): void {
    const { perMinute } = this;
    const bucket = this.#buckets.get(tokenId) ?? { left: perMinute, at: now };
    const left = Math.min(perMinute, bucket.left + ((now - bucket.at) * perMinute) / MINUTE_MS);
    if (left < 1) throw new RateExceededError(perMinute, Math.ceil(((1 - left) * 60) / perMinute));
    this.#buckets.set(tokenId, { left: left - 1, at: now });
  }
}
