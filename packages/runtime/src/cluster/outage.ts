import type { Logger } from 'pino';

/** Says once that a service is away, and once that it is back. */
export class Outage {
  #isOn = false;

  constructor(
    private readonly service: string,
    private readonly log: Logger,
  ) {}

  /** Resolves with whether the work succeeded. */
  async watch(work: Promise<unknown>): Promise<boolean> {
    const failure: Error | undefined = await work.then(
      () => undefined,
      (error) => error,
    );
    if (failure && !this.#isOn) this.log.warn(`${failure.message} Runs wait, and go on when it is back.`);
    if (!failure && this.#isOn) this.log.warn(`${this.service} is back.`);
    this.#isOn = failure !== undefined;
    return !failure;
  }
}
