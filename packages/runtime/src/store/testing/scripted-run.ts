import { evolve, type RunEvent, type RunState, rebuild, recordsOf, type Workflow } from '@reweave/engine';
import { prepareCommit } from '../commit.ts';
import type { Batch, ChainHead } from '../journal.ts';
import type { Store } from '../store.ts';

let count = 0;

export const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

function chainOf(length: number): Workflow {
  const method = { action: { type: 'run', command: ['true'] }, undo: { type: 'run', command: ['true'] } };
  return {
    name: 'chain',
    directory: '/project/workflows',
    budget: {},
    concurrency: 32,
    repair: 'auto',
    onCrash: 'resume',
    escalation: { timeoutMs: 1000, onTimeout: 'fail' },
    skills: [],
    nodes: Array.from({ length }, (_, index) => ({ id: `n${index}`, needs: index ? [`n${index - 1}`] : [], method })),
    policy: {
      models: [],
      fallback: [],
      reviewers: [],
      planner: [],
      retry: { delayMs: 1, maxDelayMs: 1, maxWaitMs: 1 },
      maxNodes: 50_000,
    },
  } as Workflow;
}

/** An owner that commits the events that a test names, through the real engine's `evolve`. */
export class ScriptedRun {
  readonly id = `run${String(++count).padStart(6, '0')}`;
  state: RunState;
  head?: ChainHead;
  fence = 1;
  #events: RunEvent[];

  constructor(
    public store: Store,
    readonly options: { nodes?: number; at?: number; key?: string; replayOf?: string } = {},
  ) {
    const data = { id: this.id, workflow: chainOf(options.nodes ?? 3), input: { n: 1 }, replayOf: options.replayOf };
    this.#events = [{ type: 'RunStarted', at: options.at ?? Date.now(), data }];
    this.state = rebuild(this.#events);
  }

  get records() {
    return plain(recordsOf(this.state));
  }

  add(type: string, data: object) {
    const event = { type, at: this.options.at ?? Date.now(), data } as RunEvent;
    evolve(this.state, event);
    this.#events.push(event);
    return this;
  }

  step(index: number, output: unknown = `result ${index}`) {
    return this.add('NodeStarted', { nodeId: `n${index}`, hasEffect: true }).add('NodeCompleted', {
      nodeId: `n${index}`,
      output,
    });
  }

  letter(fields = {}) {
    const id = `${this.id}.d${this.state.deadLetters.size + 1}`;
    const kind = { category: 'TOOL', mode: 'EXECUTION', message: 'Broke', fingerprint: 'f' };
    return this.add('DeadLettered', {
      letter: { id, at: 1, ...kind, retryable: true, recovered: false, context: {}, ...fields },
    });
  }

  mutation() {
    const id = `${this.id}.m${this.state.mutations.size + 1}`;
    const kind = { type: 'LOOP_BACK', level: 1, strategy: 'RETRY', diagnosis: { system: 'CRASH', evidence: [] } };
    return this.add('MutationApplied', {
      nodeId: 'n0',
      mutation: { id, repairId: id, nodeId: 'n0', nodeIds: ['n0'], at: 1, graphVersion: 0, ...kind },
    });
  }

  escalation() {
    const id = `${this.id}.e${this.state.escalations.size + 1}`;
    const kind = { kind: 'FAILURE', status: 'OPEN', audience: 'HUMAN', incidentId: 'i', fingerprint: 'f' };
    return this.add('EscalationOpened', { escalation: { id, nodeId: 'n0', openedAt: 1, reminders: 0, ...kind } });
  }

  prepare(extras: Partial<Batch> = {}) {
    const origin = this.head ? undefined : { ownerId: 'owner', idempotencyKey: this.options.key };
    const { state, head, fence } = this;
    const nothing = { durable: false, answers: [], observations: [] };
    const commit = prepareCommit({ state, head, fence, origin, events: this.#events.splice(0), ...nothing, ...extras });
    this.head = commit.head;
    return commit;
  }

  commit(extras: Partial<Batch> = {}) {
    return this.store.journal.commit(() => this.prepare(extras));
  }

  /** Runs every node and ends: 2 events a node, between a first and a last. */
  async finish(status = 'COMPLETED') {
    for (let index = 0; index < this.state.nodes.size; index++) this.step(index);
    await this.add('RunFinished', { status }).commit({ release: {} });
    return this;
  }

  /** Goes on from what is stored, as a new owner does. */
  async takeOver(from: string | null = 'owner') {
    this.fence = (await this.store.ledger.claim(this.id, 'heir', from)) as number;
    const loaded = await this.store.ledger.load(this.id);
    Object.assign(this, { state: loaded.state, head: loaded.head });
    return loaded;
  }
}
