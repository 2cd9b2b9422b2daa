import { type Job, type Json, merged, type Rendered, type Renderer, type Workflow } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { renderCondition } from '../templates/condition.ts';
import { momentOf } from '../templates/dates.ts';
import { conditionPaths, templateReads } from '../templates/reads.ts';
import { renderJson, renderText } from '../templates/render.ts';
import { Unfit } from '../templates/unfit.ts';
import { redactorFor } from '../values/redactor.ts';
import { revealed } from '../values/references.ts';
import { fittingInput } from '../workflows/input.ts';
import { approvalOf, workDigestOf } from './approval.ts';
import { codeMark } from './code-stamp.ts';
import { fileOf } from './context.ts';
import { lengthOf } from './cut.ts';
import { presentable, unbuildable } from './failures.ts';
import { schemaRejection } from './gate.ts';
import type { RunScope } from './performer.ts';
import { actionStep, admit, openStep, type Stage } from './stage.ts';
import type { Context, Services, Step } from './step.ts';
import { Stop } from './stop.ts';

/** Rendering starts nothing, and calls no model. */
const NO_WORK = {
  fence: 0,
  stop: Stop.following(AbortSignal.abort()),
  recorder: { calling: async () => undefined, called() {} },
};

/** The same job as one that asks no model, so that it is given the true values of secrets. */
function asValue(job: Job): Job {
  return { ...job, node: { ...job.node, method: { ...job.node.method, action: { type: 'value', value: null } } } };
}

export function createRenderer(run: RunScope, services: Services): Renderer {
  const redactor = redactorFor(run.workflow, services.settings);
  const stage: Stage = { assignment: merged(run, NO_WORK), services, redactor };

  function attempt<T>(render: () => T): Rendered<T> {
    try {
      return { value: render() };
    } catch (error) {
      return { failure: presentable(unbuildable(error), redactor) };
    }
  }
  const inStep = <T>(job: Job, render: (step: Step) => T, over?: Partial<Context>): Rendered<T> =>
    attempt(() => render(openStep(stage, asValue(job), 'action', over)));
  const stored = (value: Json): Json => admit(value, stage).output;

  function inputOf(workflow: Workflow, given: Json): Json {
    try {
      return fittingInput(workflow, given, redactor);
    } catch (error) {
      throw new Unfit(messageOf(error), [['with']]);
    }
  }

  return {
    reads: templateReads,
    conditionReads: conditionPaths,
    condition: (template, job, output) =>
      inStep(job, ({ scope }) => renderCondition(template, scope), output === undefined ? {} : { output }),
    value: (template, job) => inStep(job, ({ scope }) => stored(renderJson(template, scope))),
    text: (template, job) => inStep(job, ({ scope }) => redactor.text(renderText(template, scope))),
    time: (template, job) =>
      inStep(job, ({ scope }) => momentOf(renderJson(template, scope), undefined, Date.now()).wall.getTime()),
    input: (workflow, job) => inStep(job, ({ context }) => stored(inputOf(workflow, context.with))),
    approval: (job) => attempt(() => approvalOf(job, (masks) => actionStep(stage, job, masks))),
    // Both sides of a comparison are rendered at this one time.
    work: (job, reads) =>
      attempt(() => workDigestOf(job, (masks) => actionStep(stage, { ...job, now: 0 }, masks), reads)),
    code: (job) => codeMark(job.node.method.action, fileOf(run, job).directory),
    splitSize(job) {
      const size = inStep(job, ({ context }) => lengthOf(context.with[job.node.split ?? '']));
      return 'value' in size ? size.value : undefined;
    },
    rejection({ node }, output) {
      const checked = attempt(() => schemaRejection(node.schema, revealed(output, services.settings)));
      return 'failure' in checked ? checked.failure : checked.value && presentable(checked.value, redactor);
    },
  };
}
