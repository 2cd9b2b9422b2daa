import type { JsonObject } from '@reweave/engine';
import type { AttemptView } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { builder } from './builder.ts';
import { AttemptPurpose } from './enums.ts';
import { Diagnosis, Failure } from './failure.ts';

type AttemptRecord = AttemptView & { runId: string; nodeId: string };

async function exchangeOf(
  { runId, nodeId, number }: AttemptRecord,
  { loaders }: ApiContext,
): Promise<{ sent?: JsonObject | null; received?: JsonObject | null }> {
  return (await loaders.exchanges.load({ runId, nodeId })).find(({ attempt }) => attempt === number) ?? {};
}

export const Attempt = builder.objectRef<AttemptRecord>('Attempt').implement({
  description: 'One run of an action, or one call of a model.',
  fields: (t) => ({
    runId: t.exposeID('runId', { description: 'Its run.' }),
    nodeId: t.exposeString('nodeId', { description: 'Its node.' }),
    number: t.exposeInt('number', { description: 'Counts from 1 within its node.' }),
    purpose: t.expose('purpose', { type: AttemptPurpose, description: 'What it was made for.' }),
    model: t.exposeString('model', { nullable: true, description: 'As `provider/model`.' }),
    skill: t.exposeString('skill', { nullable: true, description: 'The skill that its action came from.' }),
    prompt: t.exposeString('prompt', { nullable: true, description: 'As it was sent, with secrets redacted.' }),
    sent: t.field({
      type: 'JSON',
      nullable: true,
      description:
        "What was sent, less secrets: the action as rendered (`http`, `run` and `env`, `call` or `worker`) and its `with`, or a model's `prompt`, `system` and options. Null if nothing was, or it is no longer kept.",
      resolve: async (attempt, _, context) => {
        const { sent } = await exchangeOf(attempt, context);
        return attempt.prompt === null ? sent : { prompt: attempt.prompt, ...sent };
      },
    }),
    received: t.field({
      type: 'JSON',
      nullable: true,
      description:
        'What came back, less secrets, even if it was then rejected: `{ status, headers, body }`, `{ exitCode, stdout, stderr }`, `{ text }` or `{ output }`. It grows while a program runs.',
      resolve: async (attempt, _, context) => (await exchangeOf(attempt, context)).received,
    }),
    startedAt: t.expose('startedAt', { type: 'DateTime', description: 'When it started.' }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true, description: 'Null while in flight.' }),
    inputTokens: t.exposeInt('inputTokens', { nullable: true, description: 'The tokens that the model read.' }),
    outputTokens: t.exposeInt('outputTokens', { nullable: true, description: 'The tokens that it wrote.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What those tokens cost.' }),
    costKnown: t.exposeBoolean('costKnown', { description: 'False if the model has no price: `costUsd` is then 0.' }),
    estimated: t.exposeBoolean('estimated', { description: 'The provider reported no usage, so this is an estimate.' }),
    abandoned: t.exposeBoolean('abandoned', { description: 'It lost a hedge, or its result was no longer wanted.' }),
    failure: t.expose('failure', { type: Failure, nullable: true, description: 'What went wrong.' }),
    diagnosis: t.expose('diagnosis', { type: Diagnosis, nullable: true, description: 'Why it went wrong.' }),
  }),
});
