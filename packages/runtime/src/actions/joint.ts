import { type JointAction, type JsonObject, stringifyJson } from '@reweave/engine';
import { placeholder } from '../templates/liquid.ts';
import { renderJson, renderText } from '../templates/render.ts';
import { prepareRequest } from './llm/ask.ts';
import { addedInputs, feedbackNote, paragraphs, rejectedNote, tagged } from './llm/prompt.ts';
import type { Prepared, Step } from './step.ts';

export function prepareJoint({ models, tasks }: JointAction, step: Step): Prepared {
  const ids = tasks.map(({ id }) => id);
  const pending = Object.fromEntries(ids.map((id) => [id, placeholder(`your answer to the task "${id}"`)]));
  const describe = ({ id, llm, schema, ...task }: JointAction['tasks'][number]): string => {
    const names = { ...step.context, nodeId: id, needs: { ...pending, ...step.context.needs } };
    const given = renderJson(task.with ?? {}, { ...step.scope, names }) as JsonObject;
    const scope = { ...step.scope, names: { ...names, with: given } };
    const form =
      schema === undefined ? 'Its answer is a string.' : `Its answer fits this JSON Schema: ${stringifyJson(schema)}`;
    return tagged(
      'task',
      paragraphs(llm.system && renderText(llm.system, scope), renderText(llm.prompt, scope), form),
      id,
    );
  };
  const prompt = paragraphs(
    "These tasks each need another's answer. Work them out together, so that the answers agree.",
    ...tasks.map(describe),
    ...addedInputs(step),
    rejectedNote(step),
    feedbackNote(step.job.feedback),
    `Answer with one JSON object, and nothing else, that holds each task's answer under its name: ${stringifyJson(ids)}.`,
  );
  return prepareRequest({ models, prompt }, step);
}

/** A joint answer has something for each task. Each task's own gate judges its share. */
export function jointSchema({ tasks }: JointAction): JsonObject {
  return { type: 'object', required: tasks.map(({ id }) => id) };
}
