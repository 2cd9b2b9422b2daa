import { type Escalation, type Request, ReweaveError, type RunState, type Workflow } from '@reweave/engine';
import type { Process } from './process.ts';
import type { World } from './world.ts';

/** What a client asked of a process, and what it was told. One whose process died is told nothing. */
export interface Exchange {
  process: Process;
  runId?: string;
  key?: string;
  request?: Request;
  reply?: 'ok' | ReweaveError['code'];
}

/** The programs that start runs, and the people who decide on them. */
export class Clients {
  readonly exchanges: Exchange[] = [];

  constructor(private readonly world: World) {}

  get isWaiting(): boolean {
    return this.exchanges.some(({ process, reply }) => !reply && !process.isDead);
  }

  start(workflow: Workflow, key?: string): void {
    this.#send({ key }, async (exchange) => {
      exchange.runId = await exchange.process.runs.start(workflow, { idempotencyKey: key });
    });
  }

  /** Does something to one of the runs, and now and then has two people decide one thing at once. */
  meddle(): void {
    const { random, witness } = this.world;
    const { state } = random.pick([...witness.runs.values()]) ?? {};
    if (!state) return;
    const escalation = random.pick([...state.escalations.values()].filter(({ status }) => status === 'OPEN'));
    if (escalation) this.#request(state, this.#decision(escalation));
    if (escalation && random.chance(0.3)) this.#request(state, this.#decision(escalation));
    if (random.chance(0.12)) this.#request(state, this.#whim(state));
  }

  get #name(): string {
    return `person ${this.exchanges.length}`;
  }

  #decision({ id, nodeId, actions, recommendations }: Escalation): Request {
    const { random } = this.world;
    const choice = random.chance(0.6)
      ? { recommendationId: recommendations[0]?.id }
      : { action: random.pick(actions), budget: { tokens: 1e6, timeMs: 1e6 } };
    const extras = {
      PROVIDE_OUTPUT: { output: { value: this.#name } },
      APPLY_PATCH: { patch: [{ type: 'REPLACE_NODE', id: nodeId, skill: random.pick(['spare', 'risky']) }] },
    };
    const decision = { by: this.#name, remember: random.chance(0.3), ...choice, ...extras[choice.action] };
    return { type: 'resolve', escalationId: id, decision };
  }

  #whim({ workflow }: RunState): Request {
    const { random } = this.world;
    const type = random.pick(['cancel', 'cancel', 'flag', 'flag', 'retryNow', 'compensate'] as const);
    return { type, by: this.#name, reason: 'A whim.', nodeId: random.pick(workflow.nodes).id };
  }

  #request({ head: { id: runId } }: RunState, request: Request): void {
    this.#send({ runId, request }, ({ process }) => process.runs.request(runId, request));
  }

  #send(about: Partial<Exchange>, call: (exchange: Exchange) => Promise<void>): void {
    const { random, living, witness } = this.world;
    const exchange: Exchange = { ...about, process: random.pick(living) };
    if (!exchange.process) return;
    this.exchanges.push(exchange);
    exchange.process.after(random.between(0, 10), async () => {
      const what = `${about.request?.type ?? 'start'} ${witness.runs.get(about.runId)?.name ?? ''}`;
      witness.note(`${exchange.process.id} is asked to ${what}`);
      try {
        await call(exchange);
        exchange.reply = 'ok';
      } catch (error) {
        if (!(error instanceof ReweaveError)) witness.fail('the loop holds', error.stack);
        exchange.reply = error.code;
      }
      witness.note(`${exchange.process.id} answers ${exchange.reply} to ${what}`);
      witness.tally(`reply: ${exchange.reply}`);
    });
  }
}
