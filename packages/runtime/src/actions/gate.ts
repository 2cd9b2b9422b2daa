import {
  type Failure,
  type GateResult,
  isJsonObject,
  type Json,
  type JsonObject,
  stringifyJson,
} from '@reweave/engine';
import { clip } from '../files/wording.ts';
import { schemaComplaint } from '../values/json-schema.ts';
import { isScores, MOST_SCORES } from '../values/scores.ts';
import { reportedFailure } from './failures.ts';

/** What a check answers, with the scores that are wanted of it. */
export function verdictSchema(scoreNames: string[]): JsonObject {
  const scores = {
    type: 'object',
    required: scoreNames,
    additionalProperties: { type: 'number', minimum: 0, maximum: 1 },
  };
  return {
    type: 'object',
    required: scoreNames.length > 0 ? ['pass', 'scores'] : ['pass'],
    properties: {
      pass: { type: 'boolean' },
      message: { type: 'string', description: 'If it does not pass: what is wrong, and how to put it right.' },
      topic: { type: 'string', description: 'If it does not pass: the subject of the fault, in a word.' },
      scores,
    },
  };
}

export function schemaRejection(schema: Json | undefined, output: Json): Failure | undefined {
  const complaint = schema === undefined ? undefined : schemaComplaint(schema, output, 'output');
  return complaint
    ? { kind: 'INVALID_OUTPUT', message: `The output does not fit its schema: ${complaint}.` }
    : undefined;
}

export function readScores(scores: unknown): GateResult {
  if (scores === undefined || scores === null) return {};
  if (isScores(scores)) return { scores };
  const message = `Scores are up to ${MOST_SCORES} named numbers from 0 to 1, and these are ${clip(stringifyJson(scores), 200)}.`;
  return { rejection: { kind: 'ACTION_FAILED', message, retryable: false } };
}

export function readVerdict(answer: Json): GateResult {
  if (!isJsonObject(answer) || typeof answer.pass !== 'boolean') {
    const message = `A check answers { "pass": true or false }, and this one answered ${clip(stringifyJson(answer), 200)}.`;
    return { rejection: { kind: 'ACTION_FAILED', message, retryable: false } };
  }
  const scored = readScores(answer.scores);
  if (answer.pass) return scored;
  const { message, topic, blame, blockedOn } = answer;
  const plain: Failure = { kind: 'CHECK_FAILED', message: 'The check rejected the output.' };
  return { ...scored, rejection: asRejection(reportedFailure(plain, { message, topic, blame, blockedOn })) };
}

/** That a check did nothing says nothing of the action before it, which has run. */
export function asRejection({ didNothing, ...failure }: Failure): Failure {
  return failure;
}
