import type { Scores } from '@reweave/engine';

/** A subject's latest outputs, which are judged against those before. */
export const RECENT = 20;
const LEAST_HISTORY = 20;
const LEAST_FALL = 0.1;
/** In standard errors. It is high because every subject is tested again and again. */
const LEAST_SIGNIFICANCE = 4;

export interface AttemptSample {
  scores?: Scores;
  confidence?: number;
  inputHash: string;
  outputHash: string;
}

export interface Sign {
  /** `repetition`, or `score` and the score's name. */
  sign: string;
  /** Follows the subject's name. */
  message: string;
  baseline?: number;
}

const SCORE = 'score ';

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function varianceOfMean(values: number[]): number {
  const centre = mean(values);
  return mean(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

function series(samples: AttemptSample[], name: string): number[] {
  return samples.flatMap(({ scores = {} }) => (Object.hasOwn(scores, name) ? [scores[name] as number] : []));
}

/** The oldest quarter is the history, so that a fall which came all at once is not taken for the norm. */
function fall(samples: AttemptSample[], name: string): Sign[] {
  const values = series(samples, name);
  if (values.length < LEAST_HISTORY + RECENT) return [];
  const history = values.slice(0, Math.max(LEAST_HISTORY, Math.floor(values.length / 4)));
  const recent = values.slice(-RECENT);
  const [baseline, now] = [mean(history), mean(recent)];
  const error = Math.sqrt(varianceOfMean(history) + varianceOfMean(recent));
  if (baseline - now < Math.max(LEAST_FALL, LEAST_SIGNIFICANCE * error)) return [];
  const message = `scores ${now.toFixed(2)} for “${name}” over its last ${RECENT} outputs, down from ${baseline.toFixed(2)}.`;
  return [{ sign: SCORE + name, message, baseline }];
}

function share(samples: AttemptSample[], outputHash?: string): number {
  return mean(samples.map((sample) => Number(sample.outputHash === outputHash)));
}

/** A tool that always says `ok`, or a classifier that mostly gives one label, is not stuck. */
function repetition(samples: AttemptSample[]): Sign[] {
  const last = samples.at(-1);
  const start = samples.findLastIndex(({ outputHash }) => outputHash !== last?.outputHash) + 1;
  const [before, streak] = [samples.slice(0, start), samples.slice(start)];
  const inputs = new Set(streak.map(({ inputHash }) => inputHash)).size;
  const judges = last?.confidence !== undefined || last?.scores !== undefined;
  if (inputs < RECENT || !(before.length > 0 ? share(before, last?.outputHash) <= 0.5 : judges)) return [];
  return [{ sign: 'repetition', message: `gave the same output for its last ${inputs} different inputs.` }];
}

/** Takes a subject's outputs, oldest first. */
export function signsOfDrift(samples: AttemptSample[]): Sign[] {
  const names = new Set(samples.slice(-RECENT).flatMap(({ scores = {} }) => Object.keys(scores)));
  return [...[...names].flatMap((name) => fall(samples, name)), ...repetition(samples)];
}

/** It asks for more than that the sign is gone, so that one episode does not come and go. */
export function hasEnded(samples: AttemptSample[], sign: string, baseline: number | null): boolean {
  const recent = samples.slice(-RECENT);
  if (baseline === null) return recent.every(({ outputHash }) => share(recent, outputHash) <= 0.75);
  return mean(series(samples, sign.slice(SCORE.length)).slice(-RECENT)) >= baseline - LEAST_FALL / 4;
}
