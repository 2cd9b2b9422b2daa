// A host for the engine that runs in virtual time, with steps that are plain functions.

import { begin, chainFailure, decide, definitionIdOf, FAILURE_RULES, rebuild, waitOf } from '../index.ts';
import { rendererFor } from './renderer.ts';
import { sketch } from './sketch.ts';
import { transcriptOf } from './transcript.ts';

const USAGE = { inputTokens: 900, outputTokens: 100, usd: 0.01 };
const SIZE = { inputTokens: 900, usdPerMillion: { input: 10, output: 10 } };
const HARMLESS = new Set(['BLOCKED', 'RATE_LIMIT', 'OVERLOADED', 'CONTEXT_OVERFLOW', 'CIRCUIT_OPEN']);
const MAX_INPUTS = 20_000;

class Failed {
  constructor(failure) {
    this.failure = failure;
  }
}

/** What a step returns in order to fail. */
export const fails = (kind, message = 'it broke', rest = {}) =>
  new Failed({ kind, message, didNothing: HARMLESS.has(kind), ...rest });
export const blockedOn = (id) => fails('BLOCKED', `no ${id}`, { blockedOn: id });
export const blames = (id, rest) => fails('ACTION_FAILED', `${id} is wrong`, { blame: id, ...rest });
export const outage = (provider) =>
  fails('SERVER_ERROR', 'HTTP 500', { countedAgainst: 'PROVIDER', breakerId: `provider:${provider}` });

/** A step that gives these answers in turn, and then the last one for ever. */
export function inTurn(...answers) {
  let calls = 0;
  return () => answers[Math.min(calls++, answers.length - 1)];
}

function pieceOf({ with: given, split, role }) {
  const cut = (value, half) =>
    half ? value.slice(Math.ceil(value.length / 2)) : value.slice(0, Math.ceil(value.length / 2));
  return split && (role?.cuts ?? []).reduce(cut, given[split]);
}

const JOINS = {
  gather: (parts) => parts,
  default: (parts) => parts.flat(),
  fields: (parts) => Object.assign({}, ...parts),
};

export class Story {
  events = [];
  /** Every command, in order. */
  commands = [];
  /** Those that have yet to be carried out. */
  due = [];
  /** `do x` and `undo x`, in order. */
  deeds = [];
  now = 0;
  #inputs = 0;
  #sent = [];

  /**
   * `script.steps` answers by skill, by node, or by the node that a helper works for. `checks` and `undos` answer by node,
   * `review` by model, and `open` names the breakers that refuse.
   */
  constructor(definition, script = {}) {
    this.script = script;
    this.render = rendererFor(script.input);
    const start = { id: 'run', workflow: sketch(definition), input: script.input ?? {}, prior: script.prior };
    const begun = begin(start, { now: 0, random: 1, render: this.render });
    this.state = begun.state;
    this.#take(begun);
  }

  get transcript() {
    return transcriptOf(this.events);
  }
  get status() {
    return this.state.head.status;
  }
  get mutations() {
    return [...this.state.mutations.values()];
  }
  /** `level type strategy` of each mutation. */
  get log() {
    return this.mutations.map(({ level, type, strategy }) => `${level} ${type} ${strategy}`);
  }
  get escalation() {
    return [...this.state.escalations.values()].findLast(({ status }) => status === 'OPEN');
  }
  get warnings() {
    return [...this.state.warnings.values()].map(({ kind }) => kind);
  }
  get letters() {
    return [...this.state.deadLetters.values()];
  }
  get graph() {
    return [...this.state.nodes.values()].filter(({ removed }) => !removed).map(({ spec }) => spec);
  }
  node(id) {
    return this.state.nodes.get(id);
  }
  ordered(type) {
    return this.commands.filter((command) => command.type === type);
  }

  give(input, moment) {
    if (++this.#inputs > MAX_INPUTS) throw new Error('The run does not come to rest.');
    this.#take(decide(this.state, input, { now: this.now, random: 1, render: this.render, ...moment }));
    return this;
  }

  /** Goes on until only a person or a deadline could move the run, or until `stop` is true of the next command. */
  run(stop = () => false) {
    for (let command = this.#next(); command; command = this.#next()) {
      if (stop(command)) break;
      this.due.splice(this.due.indexOf(command), 1);
      this.#carryOut(command);
    }
    return this;
  }

  resolve(decision, escalationId = this.escalation.id) {
    return this.give({ type: 'resolve', escalationId, decision: { by: 'operator', ...decision } }).run();
  }

  wait(ms) {
    this.now += ms;
    for (const [nodeId, node] of [...this.state.nodes])
      if (node.escalationId || waitOf(node)?.until) this.give({ type: 'woke', nodeId });
    return this.run();
  }

  crash(rest) {
    this.due = [];
    this.state = rebuild(JSON.parse(JSON.stringify(this.events)));
    return this.give({ type: 'resumed', crashed: true, strategy: 'REPLAY', ...rest });
  }

  send(name, key, data = null) {
    this.#sent.push({ type: 'signalled', id: `event-${this.#sent.length}`, name, key, data, at: this.now });
    return this.give(this.#sent.at(-1)).run();
  }

  flag(nodeId) {
    return this.give({ type: 'flag', nodeId, by: 'operator', reason: 'wrong' });
  }

  restore() {
    this.due = [];
    this.state = rebuild(JSON.parse(JSON.stringify(this.events)));
    this.give({ type: 'restored', incidentId: 'restore' }, { draining: true });
    return this.give({ type: 'resumed', crashed: false, strategy: 'REPLAY' });
  }

  #take({ events, commands }) {
    this.events.push(...JSON.parse(JSON.stringify(events)));
    this.commands.push(...commands);
    this.due.push(
      ...commands.filter(({ type }) => ['perform', 'check', 'review', 'plan', 'undo', 'wake', 'listen'].includes(type)),
    );
    this.script.after?.(this);
  }

  #next() {
    const work = this.due.filter(({ type }) => type !== 'wake');
    if (work.length > 0) return work[this.script.pick?.(work.length) ?? 0];
    return this.due
      .filter(({ nodeId }) => nodeId && waitOf(this.node(nodeId))?.type === 'timer' && !this.state.head.heldBy)
      .sort((a, b) => a.at - b.at)[0];
  }

  #listen({ name, key }) {
    for (const event of this.#sent) if (event.name === name && (key ?? event.key) === event.key) this.give(event);
  }

  #carryOut(command) {
    if (command.type === 'listen') return this.#listen(command);
    const { script } = this;
    const { job, output } = command;
    const nodeId = command.nodeId ?? job.node.id;
    const { circumstances } = script;
    if (command.type === 'wake') {
      this.now = Math.max(this.now, command.at);
      this.give({ type: 'woke', nodeId });
    } else if (command.type === 'perform') {
      this.give({ type: 'performed', nodeId, outcome: this.#perform(command), circumstances });
    } else if (command.type === 'check') {
      const answer = script.checks?.[definitionIdOf(nodeId)]?.({ ...job, output });
      this.give({
        type: 'checked',
        nodeId,
        result: answer instanceof Failed ? { rejection: answer.failure } : { scores: answer },
        circumstances,
      });
    } else if (command.type === 'review') {
      const verdicts = command.models.map((model) => ({
        model,
        correct: script.review?.(model) ?? false,
        reason: 'So it seems.',
      }));
      this.give({ type: 'reviewed', nodeId, verdicts, circumstances });
    } else if (command.type === 'plan') {
      this.#call(nodeId, 'PLAN', this.state.workflow.policy.planner[0], undefined, () => null);
      this.give({ type: 'planned', nodeId, patch: script.plan(command) });
    } else {
      const failure = script.undos?.[nodeId.replace(/\[\d+\]/g, '')]?.({ ...job, output })?.failure;
      if (!failure) this.deeds.push(`undo ${nodeId}`);
      this.give({ type: 'undone', nodeId, key: job.key, failure });
    }
  }

  #step(job, model) {
    const { node, parts, needs } = job;
    const { action, skill } = node.method;
    if (action.type === 'join') return JOINS[action.how](parts);
    if (action.type === 'pick') return needs[action.from]?.[action.key] ?? null;
    const { steps = {} } = this.script;
    const step = steps[skill] ?? steps[node.id] ?? steps[definitionIdOf(node.id)] ?? (() => node.id);
    const piece = pieceOf(node);
    const answer = step({ ...job, model, piece });
    if (!answer?.failure?.didNothing) this.deeds.push(`do ${node.id}`);
    return answer instanceof Failed && piece ? new Failed({ ...answer.failure, splitSize: piece.length }) : answer;
  }

  #call(nodeId, purpose, model, after, ask) {
    const before = this.node(nodeId).attempts.at(-1);
    this.give({ type: 'calling', nodeId, purpose, model, prompt: 'Do it.', size: SIZE, after });
    const attempt = this.node(nodeId).attempts.at(-1);
    if (attempt === before) return fails('BUDGET_EXCEEDED', 'no budget');
    const answer = ask();
    const isAnswer = !(answer instanceof Failed) || FAILURE_RULES[answer.failure.kind].system === 'BYZANTINE';
    this.give({
      type: 'called',
      nodeId,
      attempt: attempt.number,
      ...(isAnswer ? { usage: USAGE } : { failure: answer.failure, usage: this.script.usageOfFailures }),
    });
    return answer;
  }

  #walk({ job, skipModels, failover }) {
    const causes = [];
    for (const model of job.node.method.action.models
      .filter((id) => !skipModels.includes(id))
      .slice(0, failover ? undefined : 1)) {
      const answer =
        this.#refusal(`model:${model}`) ??
        this.#call(job.node.id, 'ACTION', model, causes.at(-1), () => this.#step(job, model));
      if (!(answer instanceof Failed) || !FAILURE_RULES[answer.failure.kind].nextModel) return answer;
      causes.push({ model, failure: answer.failure });
    }
    return new Failed(chainFailure(causes));
  }

  #refusal(breakerId) {
    const isOpen = this.script.open?.some((prefix) => breakerId.startsWith(prefix));
    return isOpen ? fails('CIRCUIT_OPEN', 'a breaker is open', { breakerId }) : undefined;
  }

  #perform(command) {
    const { job, breakers } = command;
    const refusal = breakers.map(({ id }) => this.#refusal(id)).find(Boolean);
    const answer = refusal ?? (job.node.method.action.models ? this.#walk(command) : this.#step(job));
    if (!(answer instanceof Failed)) return { type: 'output', output: answer };
    const { failure } = answer;
    return failure.kind === 'INVALID_OUTPUT'
      ? { type: 'output', output: 'garbage', rejection: failure }
      : { type: 'failure', failure };
  }
}

export const play = (definition, script) => new Story(definition, script).run();
