import type { Job, Json } from '@reweave/engine';
import { toJson } from '../values/json-values.ts';
import { contextOf, scopeOf } from './context.ts';
import type { Context, Purpose, Step } from './step.ts';

/** What all the steps of one assignment share. */
export type Stage = Pick<Step, 'assignment' | 'services' | 'redactor'>;

/** Renders `with`, and throws if that cannot be done. */
export function openStep(stage: Stage, job: Job, purpose: Purpose, over?: Partial<Context>): Step {
  const { assignment, services, redactor } = stage;
  const context = contextOf(job, purpose, assignment, services.settings, over);
  return {
    purpose,
    job,
    assignment,
    services,
    redactor,
    context,
    scope: scopeOf(context, assignment, services.settings, job.now),
    received: (reply) => assignment.recordExchange?.({ received: redactor.json(reply) }),
  };
}

/** An output as it may be stored. It throws if that is past a limit. */
export function admit(
  output: unknown,
  { services, redactor }: Omit<Stage, 'assignment'>,
): { output: Json; redacted: boolean } {
  const plain = toJson(output, 'The output', services.settings.limits);
  const clean = redactor.json(plain);
  return { output: clean, redacted: clean !== plain };
}
