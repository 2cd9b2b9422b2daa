import { isJsonObject, type Scores } from '@reweave/engine';

export const MOST_SCORES = 100;

export function isScores(value: unknown): value is Scores {
  if (!isJsonObject(value)) return false;
  const scores = Object.values(value);
  return scores.length <= MOST_SCORES && scores.every((score) => typeof score === 'number' && score >= 0 && score <= 1);
}
