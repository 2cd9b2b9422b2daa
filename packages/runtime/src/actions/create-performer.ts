import type { Workflow } from '@reweave/engine';
import { renderJson } from '../templates/render.ts';
import { type Redactor, redactorFor } from '../values/redactor.ts';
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
  const redactors = new WeakMap<Workflow, Redactor>();
  const redactorOf = (workflow: Workflow): Redactor => {
    const redactor = redactors.get(workflow) ?? redactorFor(workflow, services.settings);
    redactors.set(workflow, redactor);
    return redactor;
  };
  const stageOf = (assignment: Assignment): Stage => ({
    assignment,
    services,
    redactor: redactorOf(assignment.workflow),
  });

  return {
    perform: (command, assignment) => perform(command, stageOf(assignment)),
    check: ({ job, output }, assignment) => check(job, output, stageOf(assignment)),
    review: (command, assignment) => review(command, stageOf(assignment)),
    plan: (command, assignment) => plan(command, stageOf(assignment)),
    undo: (command, assignment) => undo(command, stageOf(assignment)),
    vet: (job, output, assignment) => vet(job, output, stageOf(assignment)),
    conclude(needs, run) {
      const redactor = redactorOf(run.workflow);
      try {
        const scope = scopeOf({ runId: run.runId, input: run.input, needs }, run, services.settings);
        return { output: admit(renderJson(run.workflow.output ?? null, scope), { services, redactor }).output };
      } catch (error) {
        return { failure: presentable(unbuildable(error), redactor) };
      }
    },
  };
}
