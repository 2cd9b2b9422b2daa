// The workflows whose calls wait in a thread take turns, so that a backlog of blocking calls holds up only its own workflow.

/** How long a workflow may go on starting calls before the thread looks for those of others. */
const TURN_MS = 20;

/**
 * What starts each waiting call, by workflow, in the order of their turns.
 * @type {Map<string, (() => void)[]>}
 */
const lines = new Map();
/** The workflow that has the turn. */
let current = '';
let turnEndsAt = 0;
let hasGoneRound = true;

/**
 * Whether a call may start at once, as calls do until they keep the event loop from going round for a whole turn.
 * @param {string} workflow
 */
export function mayStart(workflow) {
  if (lines.size > 0) return false;
  const now = performance.now();
  if (now < turnEndsAt) return true;
  if (!hasGoneRound) return false;
  current = workflow;
  turnEndsAt = now + TURN_MS;
  hasGoneRound = false;
  setImmediate(() => {
    hasGoneRound = true;
  });
  return true;
}

/**
 * Calls go on one by one, and the thread reads its messages between any two.
 * @param {string} workflow
 * @returns {Promise<void>}
 */
export function turnOf(workflow) {
  return new Promise((start) => {
    if (lines.size === 0) setImmediate(startNext);
    const line = lines.get(workflow);
    if (line) line.push(start);
    else lines.set(workflow, [start]);
  });
}

function startNext() {
  const now = performance.now();
  let line = lines.get(current);
  if (!line || now >= turnEndsAt) {
    if (line && lines.delete(current)) lines.set(current, line);
    [current, line] = /** @type {[string, (() => void)[]]} */ (lines.entries().next().value);
    turnEndsAt = now + TURN_MS;
  }
  line.shift()?.();
  if (line.length === 0) lines.delete(current);
  if (lines.size > 0) setImmediate(startNext);
}
