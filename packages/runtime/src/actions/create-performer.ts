import { redactorFor } from '../values/redactor.ts';
import { check, vet } from './check.ts';
import { plan, review } from './llm/advisers.ts';
import { perform } from './perform.ts';
import type { Assignment, Performer } from './performer.ts';
import { createRenderer } from './renderer.ts';
import type { Stage } from './stage.ts';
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
    renderer: (run) => createRenderer(run, services),
  };
}
