import { type Attributes, ROOT_CONTEXT, type Span, SpanStatusCode, type Tracer, trace } from '@opentelemetry/api';
import type { Attempt, Mutation, RunRecords } from '@reweave/engine';
import { splitModelId } from '@reweave/runtime';
import { lookupBy } from '../lookup.ts';

interface Description {
  name: string;
  startedAt: number;
  finishedAt: number;
  attributes: Attributes;
  error?: string;
}

/** Prompts, inputs, outputs and the text of failures are left out, as a collector may have other readers. */
function describeAttempt(nodeId: string, attempt: Attempt, runEnd: number): Description {
  const { model, usage, failure } = attempt;
  return {
    name: 'reweave.attempt',
    startedAt: attempt.startedAt,
    finishedAt: attempt.finishedAt ?? runEnd,
    error: failure?.kind,
    attributes: {
      'reweave.node.id': nodeId,
      'reweave.attempt.number': attempt.number,
      'reweave.attempt.purpose': attempt.purpose,
      'reweave.skill': attempt.skill,
      'reweave.cost_usd': usage?.usd,
      'gen_ai.provider.name': model && splitModelId(model).provider,
      'gen_ai.request.model': model && splitModelId(model).name,
      'gen_ai.usage.input_tokens': usage?.inputTokens,
      'gen_ai.usage.output_tokens': usage?.outputTokens,
      'error.type': failure?.kind,
    },
  };
}

/** A repair lasts until its node's next attempt ends. */
function describeRepair(first: Mutation, types: string[], attempts: Attempt[]): Description {
  return {
    name: 'reweave.repair',
    startedAt: first.at,
    finishedAt: attempts.find(({ startedAt }) => startedAt >= first.at)?.finishedAt ?? first.at,
    attributes: {
      'reweave.node.id': first.nodeId,
      'reweave.repair.id': first.repairId,
      'reweave.repair.level': first.level,
      'reweave.repair.strategy': first.strategy,
      'reweave.repair.mutations': types,
      'reweave.repair.diagnosis': first.diagnosis.system,
      'reweave.repair.helped': first.helped,
      'reweave.cost_usd': first.actualUsd,
    },
  };
}

function describeRun({ head, workflow }: RunRecords, tenant: string): Description {
  return {
    name: 'reweave.run',
    startedAt: head.startedAt,
    finishedAt: head.finishedAt ?? head.startedAt,
    error: head.status === 'FAILED' ? head.status : undefined,
    attributes: {
      'reweave.tenant': tenant,
      'reweave.workflow': workflow.name,
      'reweave.run.id': head.id,
      'reweave.run.status': head.status,
      'reweave.run.level': head.level,
      'reweave.cost_usd': head.spent.usd,
    },
  };
}

/** One span for the run, and under it one for each attempt and each repair. It pauses after each span. */
export function* recordSpans(tracer: Tracer, records: RunRecords, tenant: string): Generator<void> {
  const record = ({ name, startedAt, finishedAt, attributes, error }: Description, parent?: Span): Span => {
    const context = parent ? trace.setSpan(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
    const span = tracer.startSpan(name, { startTime: new Date(startedAt), attributes }, context);
    if (error !== undefined) span.setStatus({ code: SpanStatusCode.ERROR, message: error });
    span.end(new Date(finishedAt));
    return span;
  };
  const run = describeRun(records, tenant);
  const root = record(run);
  yield;
  const attemptsOf = new Map(records.nodes.map(({ spec, attempts }) => [spec.id, attempts]));
  for (const [nodeId, attempts] of attemptsOf) {
    for (const attempt of attempts) yield void record(describeAttempt(nodeId, attempt, run.finishedAt), root);
  }
  const mutationsOf = lookupBy(records.mutations, ({ repairId }) => repairId);
  for (const mutation of records.mutations) {
    const repair = mutationsOf(mutation.repairId);
    if (mutation !== repair[0]) continue;
    const types = repair.map(({ type }) => type);
    yield void record(describeRepair(mutation, types, attemptsOf.get(mutation.nodeId) ?? []), root);
  }
}
