import {
  type Escalation,
  isFinished,
  planReplay,
  type Request,
  ReweaveError,
  type RunState,
  type Workflow,
} from '@reweave/engine';
import type { StartOptions } from '../../packages/runtime/src/run/runs.ts';
import { storeEvent } from '../../packages/runtime/src/store/sent-events.ts';
import { editedWorkflow } from './graphs.ts';
import type { Process } from './process.ts';
import type { World } from './world.ts';

/** What a client asked of a process, and what it was told. One whose process died is told nothing. */
export interface Exchange {
  process: Process;
  runId?: string;
  key?: string;
  /** It sends an event, which is for no run in particular. */
  isEvent?: boolean;
  request?: Request;
  reply?: 'ok' | ReweaveError['code'];
}

/** The programs that start runs, and the people who decide on them. */
export class Clients {
  readonly exchanges: Exchange[] = [];
  #sent = 0;

  constructor(private readonly world: World) {}

  get isWaiting(): boolean {
    return this.exchanges.some(({ process, reply }) => !reply && !process.isDead);
  }

  start(workflow: Workflow, options: StartOptions): void {
    this.#send({ key: options.idempotencyKey }, async (exchange) => {
      exchange.runId = await exchange.process.runs.start(workflow, options);
    });
  }

  /** Replays a run that has ended badly, perhaps after an edit, and with an input that no step reads. */
  replay(): void {
    const { random, store, witness } = this.world;
    const ended = [...witness.runs].filter(([, { state }]) => ['FAILED', 'CANCELLED'].includes(state.head.status));
    const [runId] = random.pick(ended) ?? [];
    if (!runId) return;
    const key = `replay of ${runId}`;
    this.#send({ key }, async (exchange) => {
      const { runs } = exchange.process;
      const { state } = await store.ledger.load(runId);
      if (!isFinished(state.head.status)) throw new ReweaveError('CONFLICT', 'It has been reopened.');
      const [workflow, input] = [editedWorkflow(random, state.workflow), { note: random.between(1, 2) }];
      const before = runs.renderer({ runId, workflow: state.workflow, input: state.input });
      const { prior } = planReplay(
        { state, before, workflow, after: runs.renderer({ runId, workflow, input }) },
        input,
      );
      exchange.runId = await runs.start(workflow, { input, idempotencyKey: key, replay: { of: runId, prior } });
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

  /** Approves what waits for that, and says of any other step in doubt that it went through. */
  oblige(): void {
    for (const { state } of this.world.witness.runs.values()) {
      for (const { id, status, approval } of state.escalations.values()) {
        const choice = approval ? { action: 'APPROVE' } : { action: 'PROVIDE_OUTPUT', output: 'It went through.' };
        if (status === 'OPEN')
          this.#request(state, { type: 'resolve', escalationId: id, decision: { by: this.#name, ...choice } });
      }
    }
  }

  signal(): void {
    const key = this.world.random.pick([undefined, 'k', 'another']);
    const event = { name: 'ping', key, data: this.#sent, idempotencyKey: `${this.#sent}` };
    this.#send({ isEvent: true }, async ({ process }) => {
      await storeEvent(process.drivers.services.store, event, process.now());
    });
  }

  /** Flags an output that others were built on, and soon has it redone, which may change a condition or a list. */
  correct(): void {
    const { random, timeline, witness } = this.world;
    const { state } = random.pick([...witness.runs.values()]) ?? {};
    const sources = [...(state?.nodes.values() ?? [])].flatMap(({ spec }) => spec.needs);
    const nodeId = random.pick(sources.filter((id) => state.nodes.get(id).phase.type === 'Done'));
    if (!nodeId) return;
    this.#request(state, { type: 'flag', nodeId, by: this.#name, reason: 'It is wrong.' });
    timeline.after(90, () => {
      const { escalationId } = state.nodes.get(nodeId);
      const decision = { by: this.#name, action: 'RETRY' } as const;
      if (!escalationId) return;
      if (this.#sent % 2 === 0) return this.#request(state, { type: 'resolve', escalationId, decision });
      // As a recall does, on a file in which that node has been edited.
      const nodes = state.workflow.nodes.map((node) =>
        node.id === nodeId ? { ...node, description: decision.by } : node,
      );
      const current = { ...state.workflow, nodes };
      this.#request(state, { type: 'redo', escalationIds: [escalationId], by: decision.by, current });
    });
  }

  get #name(): string {
    return `person ${this.#sent}`;
  }

  #decision({ id, nodeId, actions, recommendations, editable }: Escalation): Request {
    const { random } = this.world;
    const choice = random.chance(0.6) ? { recommendationId: recommendations[0]?.id } : { action: random.pick(actions) };
    const extras = {
      APPROVE: editable && { with: { amount: 4 } },
      RAISE_BUDGET: { budget: { tokens: 1e6, timeMs: 1e6 } },
      PROVIDE_OUTPUT: { output: { value: this.#name } },
      APPLY_PATCH: { patch: [{ type: 'REPLACE_NODE', id: nodeId, skill: random.pick(['spare', 'risky']) }] },
    };
    const decision = { by: this.#name, remember: random.chance(0.3), ...choice, ...extras[choice.action] };
    return { type: 'resolve', escalationId: id, decision };
  }

  #whim({ workflow, nodes }: RunState): Request {
    const { random } = this.world;
    const type = random.pick(['cancel', 'cancel', 'flag', 'flag', 'retryNow', 'compensate'] as const);
    const nodeId = random.pick([...workflow.nodes.map(({ id }) => id), ...nodes.keys()]);
    return { type, by: this.#name, reason: 'A whim.', nodeId };
  }

  #request({ head: { id: runId } }: RunState, request: Request): void {
    this.world.witness.runs.get(runId).isUnattended = false;
    this.#send({ runId, request }, ({ process }) => process.runs.request(runId, request));
  }

  #send(about: Partial<Exchange>, call: (exchange: Exchange) => Promise<void>): void {
    const { random, living, witness } = this.world;
    const exchange: Exchange = { ...about, process: random.pick(living) };
    if (!exchange.process) return;
    this.exchanges.push(exchange);
    this.#sent += 1;
    exchange.process.after(random.between(0, 10), async () => {
      const what = `${about.request?.type ?? (about.isEvent ? 'send' : 'start')} ${witness.runs.get(about.runId)?.name ?? ''}`;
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
