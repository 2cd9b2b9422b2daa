// Answers a dry run from the mocks of one case.
import {
  chainFailure,
  definitionIdOf,
  definitionOf,
  type Failure,
  hasChildren,
  type Instance,
  isPerformed,
  lineOf,
  modelsOf,
  ownerIdOf,
  type RunState,
} from '@reweave/engine';
import { cannotStart, reportedFailure } from '../../actions/failures.ts';
import { schemaRejection } from '../../actions/gate.ts';
import { failureOf } from '../../actions/http-response.ts';
import { declaredEffectOf, type PendingAction } from '../../actions/intercept.ts';
import type { Answer } from '../../actions/step.ts';
import { withoutAbsent } from '../../values/json-values.ts';
import type { DryRunScript } from '../dry-run.ts';
import type { Mock, MockedFailure, TestCase, Try } from './test-file.ts';

/** What runs in a test with no mock, if it writes nothing. */
const LOCAL = new Set(['run', 'call', 'file', 'join', 'pick']);

function failureFrom(given: MockedFailure): Failure {
  const { status, retryAfter, ...said } = typeof given === 'string' ? { message: given } : given;
  const headers = new Headers(retryAfter === undefined ? {} : { 'retry-after': `${Math.ceil(retryAfter / 1000)}` });
  const plain: Failure =
    status === undefined
      ? withoutAbsent({ kind: 'ACTION_FAILED', message: 'The mock failed.', retryAfterMs: retryAfter })
      : failureOf({ status, headers }, said.message ?? '');
  return reportedFailure(plain, status === undefined ? said : { ...said, message: undefined });
}

/** A model's attempt goes on record as a real one would, since repairs choose by which model answered. */
async function answerWith(given: Try, { action, step }: PendingAction): Promise<Answer> {
  const failure = 'failure' in given ? failureFrom(given.failure) : undefined;
  const models = action && isPerformed(action) ? modelsOf(action) : [];
  const [model] = step.narrow?.(models) ?? models;
  if (model !== undefined) {
    const { recorder } = step.assignment;
    const attempt = await recorder.calling({ model, prompt: '' });
    if (attempt !== undefined) recorder.called(attempt, { failure });
  }
  if (!failure) return given as Answer;
  return { failure: model === undefined ? failure : chainFailure([{ model, failure }]) };
}

/** Each item goes through the tries by itself, and the rounds of a loop go through them together. */
function counterOf(state: RunState, { spec }: Instance, key: string): string {
  const items = [...lineOf(state, spec.id)].filter(({ origin }) => origin === 'item');
  return [key, ...items.map(({ scope }) => scope?.index)].join();
}

export class Mocks implements DryRunScript {
  readonly isOffline = true;
  readonly #mocks: Record<'action' | 'check', Map<string, Mock>>;
  readonly #used = new Map<string, number>();

  /** `fail` ends the case. */
  constructor(
    { mock = {}, checks = {} }: TestCase,
    private readonly fail: (problem: string) => void,
  ) {
    this.#mocks = { action: new Map(Object.entries(mock)), check: new Map(Object.entries(checks)) };
  }

  intercepts(state: RunState, node: Instance): boolean {
    const { action } = node.spec.method;
    if (action.type === 'each' || action.type === 'repeat') return false;
    // A plain mock is the output of the whole node, and not that of each part under `splitAbove`.
    if (isPerformed(action)) return this.#find(state, node, 'action')?.isPlain === true;
    const needsMock = !hasChildren(action) && declaredEffectOf(node.spec) !== undefined;
    return needsMock || this.#find(state, node, 'action') !== undefined;
  }

  probes(state: RunState, node: Instance): boolean {
    return this.#find(state, node, 'action')?.isSpent === false;
  }

  async offer(state: RunState, node: Instance, pending: PendingAction): Promise<Answer | undefined> {
    const { action, prepared } = pending;
    // These put together what helpers gave, and it is those that take the node's mock.
    if ((action?.type === 'join' && 'join' in prepared.describe()) || action?.type === 'pick') return undefined;
    const answer = await this.#answer(state, node, pending);
    if (answer || (action && action.type !== 'join' && LOCAL.has(action.type))) return answer;
    const isRequest = action?.type === 'http' || action?.type === 'mcp';
    return this.#lack(state, node, pending, isRequest ? 'sends a request' : 'calls a model');
  }

  async replace(state: RunState, node: Instance, pending: PendingAction, why: string): Promise<Answer> {
    return (await this.#answer(state, node, pending)) ?? this.#lack(state, node, pending, why);
  }

  /** The skill that a repair has it run in place of what is written. */
  #substituteOf(state: RunState, { spec }: Instance): string | undefined {
    const { skill } = spec.method;
    return skill === definitionOf(state, spec.id).written.method.skill ? undefined : skill;
  }

  #find(
    state: RunState,
    node: Instance,
    purpose: 'action' | 'check',
  ): { next: Try; counter: string; isSpent: boolean; isPlain: boolean } | undefined {
    const { id } = node.spec;
    const mocks = this.#mocks[purpose];
    const substitute = purpose === 'action' ? this.#substituteOf(state, node) : undefined;
    const key = [substitute, ownerIdOf(id), definitionIdOf(id)].find((name) => name !== undefined && mocks.has(name));
    const mock = key === undefined ? undefined : mocks.get(key);
    if (key === undefined || !mock) return undefined;
    const counter = `${purpose} ${counterOf(state, node, key)}`;
    const used = this.#used.get(counter) ?? 0;
    const tries = 'tries' in mock ? mock.tries : [mock];
    const isSpent = used >= tries.length;
    if (isSpent && substitute !== undefined && key !== substitute) return undefined;
    const next = tries[Math.min(used, tries.length - 1)] as Try;
    const found = { next, counter, isSpent, isPlain: !('tries' in mock) };
    const item = [...lineOf(state, id)].find(
      ({ origin, spec }) => origin === 'item' && definitionIdOf(spec.id) === key,
    );
    if (!item || !found.isPlain || !('output' in next) || !Array.isArray(next.output)) return found;
    // The output of an `each` is the list of its items' outputs.
    const output = next.output[item.scope?.index ?? 0];
    return output === undefined ? undefined : { ...found, next: { output } };
  }

  async #answer(state: RunState, node: Instance, pending: PendingAction): Promise<Answer | undefined> {
    const { purpose, schema } = pending.step;
    const found = this.#find(state, node, purpose === 'check' ? 'check' : 'action');
    if (!found) return undefined;
    const { next, counter, isPlain } = found;
    this.#used.set(counter, (this.#used.get(counter) ?? 0) + 1);
    const misfit = isPlain && purpose === 'action' && 'output' in next && schemaRejection(schema, next.output);
    if (misfit) this.fail(`The mock of \`${node.spec.id}\` does not pass its schema: ${misfit.message}`);
    return answerWith(next, pending);
  }

  #lack(state: RunState, node: Instance, { step }: PendingAction, why: string): Answer {
    const id = node.origin === 'turn' ? node.parent : node.spec.id;
    const substitute = this.#substituteOf(state, node);
    const problem =
      step.purpose === 'check'
        ? `The check of \`${id}\` ${why}, and has no mock. Give its answer under \`checks\`.`
        : `\`${id}\` ${why}, and has no mock. Give its output under \`mock\`${substitute ? `, as \`${substitute}\`` : ''}.`;
    this.fail(problem);
    return { failure: cannotStart(problem) };
  }
}
