const TAG = '(?:think|thinking|thought)';
/** In turn: a fence's mark, an opening tag at the start of a line, any other opening tag, and a closing tag. */
const MARKS = new RegExp(`(\`\`\`)|^[ \\t]*(<${TAG}>|\\[THINK\\])|(<${TAG}>)|</${TAG}>|\\[/THINK\\]`, 'gim');
const CLOSING = new RegExp(`</${TAG}>|\\[/THINK\\]`, 'gi');
/** What comes before a tag that a text quotes or speaks of. */
const BEFORE_MENTION = /[ "'`(“‘]/;

/**
 * A reply without the thinking that some servers leave in it. Tags inside a sentence or a code fence are the answer's
 * own text. Thinking that never ends takes the rest of the reply with it.
 */
export function withoutThinking(reply: string): string {
  const marks = new RegExp(MARKS);
  let kept = '';
  let from = 0;
  let inFence = false;
  let hasOpened = false;
  for (let mark = marks.exec(reply); mark; mark = marks.exec(reply)) {
    const [, fence, opening, inlineOpening] = mark;
    if (fence) inFence = !inFence;
    if (fence || inFence) continue;
    if (opening || (inlineOpening && from > 0 && reply.slice(from, mark.index).trim() === '')) {
      kept += reply.slice(from, mark.index);
      CLOSING.lastIndex = marks.lastIndex;
      from = CLOSING.test(reply) ? CLOSING.lastIndex : reply.length;
      marks.lastIndex = from;
    } else if (!inlineOpening && !hasOpened && !BEFORE_MENTION.test(reply[mark.index - 1] ?? '')) {
      // The chat template has put the opening tag in the prompt.
      from = marks.lastIndex;
    }
    hasOpened ||= Boolean(opening || inlineOpening) || from > 0;
  }
  return from === 0 ? reply : (kept + reply.slice(from)).trim();
}
