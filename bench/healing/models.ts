import type { Call, Reply } from '../../packages/simulator/src/index.ts';
import { chance } from './chance.ts';
import type { Question } from './faults.ts';
import { PROVIDERS, type Trial } from './trial.ts';
import { valueFor } from './truth.ts';

const TASK = /^Step: (.+)\nInputs: (.+)\nItems: (.+)$/m;
const UNDER_REVIEW = /<output>\n(.+)\n<\/output>/;
export const NOTES = 'Mind the carry.';

/** Simulated models. They know only what their prompt says, and answer rightly unless the fault says otherwise. */
export function modelScript(trial: Trial): (call: Call) => Reply {
  const { fault, site, seed } = trial;
  const counts = new Map<string, number>();
  return ({ provider, prompt }) => {
    const [, id, inputs, listed] = TASK.exec(prompt) ?? [];
    if (!id || !inputs || !listed) return { json: { notes: NOTES } };
    const items: number[] = JSON.parse(listed);
    const count = (counts.get(`${provider} ${id}`) ?? 0) + 1;
    counts.set(`${provider} ${id}`, count);
    const question: Question = {
      isPrimary: provider === PROVIDERS[0],
      count,
      draw: chance(seed, provider, id, count),
      items: items.length,
      hasFeedback: prompt.includes('<feedback>'),
      hasNotes: prompt.includes(NOTES),
    };
    const struck = (fault.everywhere || id === site) && fault.model?.(question);
    const value = valueFor(trial, id, JSON.parse(inputs), items) + (struck === 'wrong' ? 1 : 0);
    const reviewed = UNDER_REVIEW.exec(prompt)?.[1];
    // A reviewer is no oracle: it compares the output with what it would have answered itself.
    const json = reviewed
      ? { correct: JSON.parse(reviewed).value === value, reason: 'I worked it out myself.' }
      : { value: struck === 'misshapen' ? `about ${value}` : value, confidence: 0.95 };
    return { json, ...(typeof struck === 'object' && struck) };
  };
}
