import { type Json, type LlmAction, stringifyJson } from '@reweave/engine';
import { clip } from '../../files/wording.ts';
import { mentions } from '../../templates/reads.ts';
import { renderText } from '../../templates/render.ts';
import { wantsText } from '../../values/json-schema.ts';
import { asText } from '../../values/json-values.ts';
import type { Step } from '../step.ts';

export type Section = string | false | undefined | null;

const DRAFT_NOTE =
  'This is a first draft, and some inputs are not ready. Do your best without them: it will be revised.';

const LONGEST_REJECTED = 20_000;

export function paragraphs(...sections: Section[]): string {
  return sections.filter(Boolean).join('\n\n');
}

/** Data in a prompt, set apart from the instructions. */
export function tagged(tag: string, value: unknown, name?: string): string {
  return `<${tag}${name === undefined ? '' : ` name=${stringifyJson(name)}`}>\n${asText(value)}\n</${tag}>`;
}

export function askFor(schema: Json | undefined): Section {
  if (schema === undefined) return undefined;
  const form = wantsText(schema) ? 'text' : 'JSON, and nothing else,';
  return `Answer with ${form} that fits this JSON Schema:\n${stringifyJson(schema)}`;
}

export function quoteRejected(answer: unknown): string {
  return `This earlier answer was rejected:\n${tagged('rejected', clip(asText(answer), LONGEST_REJECTED))}`;
}

/** The last answer that was rejected, if it is known. */
export function rejectedNote({ job: { rejected } }: Step): Section {
  return rejected !== undefined && quoteRejected(rejected);
}

export function feedbackNote(feedback: string | undefined): Section {
  return feedback && `An earlier answer was rejected for this reason. Put it right.\n${tagged('feedback', feedback)}`;
}

export function partsNote(parts: Json[] | undefined): Section {
  return (
    parts &&
    paragraphs(
      'The results of the parts, in order:',
      ...parts.map((part, index) => tagged('part', part, `${index + 1}`)),
    )
  );
}

export function addedInputs({ job }: Step): Section[] {
  return job.addedNeeds.map((id) => `Take this into account too:\n${tagged('input', job.needs[id], id)}`);
}

/** The author's prompt, with what the engine has learnt and the template has no place for. */
export function buildPrompt(action: LlmAction, step: Step): string {
  const { job, context, scope, schema } = step;
  const templates = [action.prompt, action.system, action.messages, job.node.with, job.node.method.with];
  const unless = (name: string, section: Section): Section => section && !mentions(templates, name) && section;
  const task = renderText(action.prompt, scope);
  const output =
    context.output !== undefined && unless('output', `The output in question:\n${tagged('output', context.output)}`);
  if (step.purpose !== 'action') return paragraphs(task, output, askFor(schema));

  const { role, restatement } = job.node;
  return paragraphs(
    restatement,
    task,
    unless('parts', partsNote(job.parts)),
    ...addedInputs(step),
    job.draft && DRAFT_NOTE,
    role?.type === 'field' &&
      `Answer only the field ${stringifyJson(role.field)}. The others are dealt with separately.`,
    rejectedNote(step),
    unless('feedback', feedbackNote(job.feedback)),
    askFor(schema),
  );
}
