import type { NodeSpec, Workflow } from '@reweave/engine';

export interface WrittenStep {
  /** Its path, as in `review/draft`. The node that an `each` or a `repeat` runs has its owner's. */
  id: string;
  spec: NodeSpec;
  /** The nodes that it is written in, innermost first. */
  around: NodeSpec[];
  /** The workflow that it is written in: the run's own, or one of its `files`. */
  file: Workflow;
}

/** Every node as written, at any depth, with those of the files that `workflow` nodes run. */
export function writtenSteps(workflow: Workflow): Generator<WrittenStep> {
  function* within(step: WrittenStep): Generator<WrittenStep> {
    yield step;
    const { action } = step.spec.method;
    const used = action.type === 'workflow' ? workflow.files?.[action.name] : undefined;
    const isRepeated = action.type === 'each' || action.type === 'repeat';
    const around = [step.spec, ...step.around];
    for (const spec of used?.nodes ?? step.spec.inner ?? [])
      yield* within({ id: isRepeated ? step.id : `${step.id}/${spec.id}`, spec, around, file: used ?? step.file });
  }
  return (function* () {
    for (const spec of workflow.nodes) yield* within({ id: spec.id, spec, around: [], file: workflow });
  })();
}
