const TAG = '(?:(?:\\w{1,20}:)?think|thinking|thought)';
/** Marks that are tokens of their own in some models' vocabularies. */
const OPENING_TOKENS = String.raw`\[THINK\]|◁think▷|<\|begin_of_thought\|>|(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>`;
const CLOSING_TOKENS = String.raw`\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>`;
/** In turn: a fence's mark, an opening tag at the start of a line, any other opening tag, and a closing tag. */
const MARKS = new RegExp(`(\`\`\`)|^[ \\t]*(<${TAG}>|${OPENING_TOKENS})|(<${TAG}>)|</${TAG}>|${CLOSING_TOKENS}`, 'gim');
const CLOSING = new RegExp(`</${TAG}>|${CLOSING_TOKENS}`, 'gi');
/** What comes before a tag that a text quotes or speaks of. */
const BEFORE_MENTION = /[ "'`(“‘]/;
const BEFORE_SENTENCE = /[.!?]["”]? +$/;

/** Whether a text speaks of the closing tag at this place. One that ends a sentence or a quotation and its line is meant. */
function isMention(reply: string, start: number, end: number): boolean {
  const before = reply.slice(Math.max(0, start - 10), start);
  const endsThought = BEFORE_SENTENCE.test(before) || /\S["']$/.test(before);
  const after = reply.slice(end, end + 4);
  if (/^(\r?\n){2}/.test(after) || (endsThought && /^\r?\n/.test(after))) return false;
  return BEFORE_MENTION.test(before.slice(-1));
}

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
    // Backticks that nothing closes open no fence.
    if (fence) inFence = !inFence && reply.includes(fence, marks.lastIndex);
    if (fence || inFence) continue;
    const followsThinking = from > 0 && reply.slice(from, mark.index).trim() === '';
    const followsSentence = BEFORE_SENTENCE.test(reply.slice(Math.max(0, mark.index - 10), mark.index));
    // As the subject of a sentence, a tag has a space after it.
    if (opening || (inlineOpening && (followsThinking || (followsSentence && reply[marks.lastIndex] !== ' ')))) {
      kept += reply.slice(from, mark.index);
      CLOSING.lastIndex = marks.lastIndex;
      from = CLOSING.test(reply) ? CLOSING.lastIndex : reply.length;
      marks.lastIndex = from;
    } else if (!inlineOpening && !hasOpened && !isMention(reply, mark.index, marks.lastIndex)) {
      // The chat template has put the opening tag in the prompt.
      from = marks.lastIndex;
    }
    hasOpened ||= Boolean(opening || inlineOpening) || from > 0;
  }
  return from === 0 ? reply : (kept + reply.slice(from)).trim();
}
