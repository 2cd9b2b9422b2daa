import type { JsonObject } from '@reweave/engine';
import { documentsOf, fieldAt } from '../classifier/reply.ts';

/** Reasoning and the arguments of calls come under other names, in each of the four formats. */
function textOf(event: JsonObject): string {
  const parts = fieldAt(event, 'candidates.content.parts');
  const texts = Array.isArray(parts)
    ? parts.map((part) => !fieldAt(part, 'thought') && fieldAt(part, 'text'))
    : [
        fieldAt(event, 'choices.delta.content'),
        event.type === 'content_block_delta' && fieldAt(event, 'delta.text'),
        event.type === 'response.output_text.delta' && event.delta,
      ];
  return texts.filter((text) => typeof text === 'string').join('');
}

/**
 * Makes a function that takes each piece of a stream in turn, and gives the answer's text in it. That text is only for
 * show: the answer is what the SDK reads from the whole reply.
 */
export function streamTextReader(): (piece: string) => string {
  let openLine = '';
  return (piece) => {
    const lines = (openLine + piece).split('\n');
    openLine = lines.pop() ?? '';
    return lines.flatMap((line) => (line.startsWith('data:') ? documentsOf(line).map(textOf) : [])).join('');
  };
}
