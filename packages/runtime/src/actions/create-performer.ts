import { renderJson } from '../templates/render.ts';
import { redactorFor } from '../values/redactor.ts';
import { lookUp, resolve } from '../values/references.ts';
import { check, vet } from './check.ts';
import { scopeOf } from './context.ts';
import { presentable, unbuildable } from './failures.ts';
import { plan, review } from './llm/advisers.ts';
import { perform } from './perform.ts';
import type { Assignment, Performer } from './performer.ts';
import { admit, type Stage } from './stage.ts';
import type { Services } from './step.ts';
import { undo } from './undo.ts';

export function createPerformer(services: Services): Performer {
  const stageOf = (assignment: Assignment): Stage => ({
    assignment,
    services,
    redactor: redactorFor(assignment.workflow, services.settings),
  });

  return {
    perform: (command, assignment) => perform(command, stageOf(assignment)),
    check: ({ job, output }, assignment) => check(job, output, stageOf(assignment)),
    review: (command, assignment) => review(command, stageOf(assignment)),
    plan: (command, assignment) => plan(command, stageOf(assignment)),
    undo: (command, assignment) => undo(command, stageOf(assignment)),
    vet: (job, output, assignment) => vet(job, output, stageOf(assignment)),
    conclude(needs, run) {
      const redactor = redactorFor(run.workflow, services.settings);
      try {
        // The result is only stored and shown, so a mask will do for a variable that has changed.
        const given = resolve({ input: run.input, needs }, (reference) => lookUp(reference, services.settings));
        const scope = scopeOf({ runId: run.runId, ...given }, run, services.settings);
        return { output: admit(renderJson(run.workflow.output ?? null, scope), { services, redactor }).output };
      } catch (error) {
        return { failure: presentable(unbuildable(error), redactor) };
      }
    },
  };
}
