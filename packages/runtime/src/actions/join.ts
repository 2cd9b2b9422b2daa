import { isJsonObject, type JoinAction, type Json, type LlmAction } from '@reweave/engine';
import { placeholder } from '../templates/liquid.ts';
import { renderText } from '../templates/render.ts';
import { writtenNodeOf } from '../workflows/written-node.ts';
import { cannotStart } from './failures.ts';
import { prepareRequest } from './llm/ask.ts';
import { addedInputs, askFor, feedbackNote, paragraphs, partsNote, rejectedNote, tagged } from './llm/prompt.ts';
import type { Answer, Prepared, Step } from './step.ts';
import type { Stop } from './stop.ts';
import { tableOf } from './table.ts';

export function prepareJoin({ how, llm }: JoinAction, step: Step): Prepared {
  const parts = step.job.parts ?? [];
  if (how === 'default' && llm && !parts.every(Array.isArray)) return prepareMergeInStages(llm, parts, step);
  return { describe: () => ({ join: how, parts }), start: () => join(how, parts, step) };
}

function join(how: JoinAction['how'], parts: Json[], step: Step): Answer {
  if (how === 'gather') return { output: parts };
  if (how === 'fields' && parts.every(isJsonObject))
    return { output: Object.fromEntries(parts.flatMap(Object.entries)) };
  if (parts.every(Array.isArray)) return { output: parts.flat() };
  if (parts.every((part) => typeof part === 'string')) return { output: joinTexts(parts, step) };
  return {
    failure: cannotStart(
      'The parts are not all lists or all text, so they cannot be joined. Give the node a merge action.',
    ),
  };
}

/** Each part starts a new line, unless it goes on with a text that was cut within a line. */
function joinTexts(parts: string[], { job: { node }, context, assignment }: Step): string {
  const source = node.split === undefined ? undefined : context.with[node.split];
  // A program's output has lost its last line break.
  const lostLineEnds = writtenNodeOf(assignment.workflow, node.id)?.method.action.type === 'run';
  const isText = typeof source === 'string';
  const isUnbroken = isText && !lostLineEnds && !/\s/.test(source);
  const needsBreak = (before: string, after: string): boolean => {
    if (before.endsWith('\n')) return lostLineEnds;
    return !isText || !(isUnbroken || /\s/.test(before.slice(-1) + after.charAt(0)));
  };
  const texts = (isText && tableOf(source) ? underOneHeader(parts) : parts).filter((part) => part !== '');
  return texts
    .map((text, index) => (index > 0 && needsBreak(texts[index - 1] as string, text) ? `\n${text}` : text))
    .join('');
}

/** The parts of a table each had its header, so their results may each have one too. */
function underOneHeader(parts: string[]): string[] {
  const header = parts.map((part) => tableOf(part)?.header).find(Boolean);
  if (!header || !parts.every((part) => part.startsWith(header.trimEnd()))) return parts;
  return parts.map((part, index) => (index === 0 ? part : part.slice(header.length)));
}

/** Results that are too many for one prompt are merged half by half, and then those two are. */
function prepareMergeInStages(llm: LlmAction, parts: Json[], step: Step): Prepared {
  const whole = prepareMerge(llm, parts, step);
  const start = async (stop: Stop): Promise<Answer> => {
    const answer = await whole.start(stop);
    if (!('failure' in answer) || answer.failure.kind !== 'CONTEXT_OVERFLOW' || parts.length <= 2) return answer;
    const middle = Math.ceil(parts.length / 2);
    const halves: Json[] = [];
    for (const half of [parts.slice(0, middle), parts.slice(middle)]) {
      const merged: Answer =
        half.length === 1 ? { output: half[0] } : await prepareMergeInStages(llm, half, step).start(stop);
      if ('failure' in merged || merged.unreadable) return merged;
      halves.push(merged.output as Json);
    }
    return prepareMerge(llm, halves, step).start(stop);
  };
  return { ...whole, start };
}

function prepareMerge(llm: LlmAction, parts: Json[], step: Step): Prepared {
  const prompt = paragraphs(
    'This task was too big to do at once, so its input was cut up and the task was done on each part:',
    tagged('task', withoutItsInput(llm.prompt, step)),
    partsNote(parts),
    ...addedInputs(step),
    'Combine the results into the one answer that the task asks for, as if it had been done on the whole. Lose nothing that matters, and do not mention the parts.',
    rejectedNote(step),
    feedbackNote(step.job.feedback),
    askFor(step.schema),
  );
  const { models, maxTokens, temperature } = llm;
  return prepareRequest(
    { models, prompt, system: llm.system && withoutItsInput(llm.system, step), maxTokens, temperature },
    step,
  );
}

function withoutItsInput(template: string, { job, context, scope }: Step): string {
  const { split } = job.node;
  const given =
    split === undefined ? context.with : { ...context.with, [split]: placeholder('the input that was cut up') };
  try {
    return renderText(template, { ...scope, names: { ...scope.names, with: given } });
  } catch {
    // It does something with its input that a stand-in cannot bear. The template itself still tells the task.
    return template;
  }
}
