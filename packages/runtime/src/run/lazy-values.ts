// A run holds its large values in lazy fields, so the memory that they take is bounded for the whole process.
import type { Decided, Instance, Job, RunState } from '@reweave/engine';
import { makeLazy } from '../values/large-value.ts';

function inJob(job: Job): void {
  for (const name in job.needs) makeLazy(job.needs, name);
}

function inNode(node: Instance): void {
  for (const key of ['output', 'candidate', 'rejected']) makeLazy(node, key);
  for (const effect of node.effects ?? []) {
    makeLazy(effect, 'output');
    if (effect.job) inJob(effect.job);
  }
}

/** For a state that has just been begun or loaded. */
export function makeStateLazy(state: RunState): void {
  makeLazy(state, 'input');
  makeLazy(state.head, 'output');
  for (const node of state.nodes.values()) inNode(node);
}

/** For a decision that waits to be stored. The steps that it starts were given any new output before that was lazy. */
export function makeDecisionLazy(state: RunState, { events, commands }: Decided): void {
  let hasLarge = false;
  for (const { type, data } of events) {
    if (type === 'RunStarted') makeLazy(data, 'input');
    if (type === 'RunFinished') makeLazy(state.head, 'output');
    // Without an output of its own, it has moved the candidate.
    const holder = type === 'NodeCompleted' && data.output === undefined ? state.nodes.get(data.nodeId) : data;
    if (holder && 'output' in holder && makeLazy(holder, 'output')) hasLarge = true;
  }
  if (!hasLarge) return;
  for (const { data } of events) {
    const node = 'nodeId' in data && state.nodes.get(data.nodeId as string);
    if (node) inNode(node);
  }
  for (const command of commands) if ('job' in command) inJob(command.job);
}
