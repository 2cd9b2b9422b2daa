// The program of a thread that runs the functions of `call` steps.
import { createHook, executionAsyncResource } from 'node:async_hooks';
import { createRequire } from 'node:module';
import { workerData } from 'node:worker_threads';
import { placeFields } from './apart-fields.js';
import { loadModule } from './modules.js';
import { privateContext } from './private-context.js';
import { takeBytes } from './returned-bytes.js';
import { HEARD, LOADING, RUNNING, take, UNPRINTED, UNSTORED } from './shared-memory.js';
import { describeStray } from './stray-error.js';
import { mayStart, turnOf } from './turns.js';

/** @import { CallMessage, FromThread, ReplyMessage, Result, ToThread } from './messages.ts' */

const MOST_UNPRINTED_BYTES = 2 ** 20;
/** In characters of JSON. */
const LONG_OUTPUT = 2 ** 16;
const MOST_UNSTORED = 2 ** 23;
/** The functions of a context that the main thread carries out. */
const ASKED = ['readFile', 'llm'];
const FAILURE_FIELDS = ['message', 'blockedOn', 'blame', 'topic', 'kind'];

/** @type {{ port: import('node:worker_threads').MessagePort, shared: Int32Array }} */
const { port, shared } = workerData;
/** @type {Map<number, AbortController>} */
const controllers = new Map();
/** @type {Map<number, (reply: ReplyMessage) => void>} */
const awaited = new Map();
let lastRequest = 0;

/** @param {FromThread} message */
const send = (message) => port.postMessage(message);

// Each timer, promise and socket belongs to the call that made it. So the pool knows whose code holds or ends the thread.
const OWNER = Symbol('owner');
/** @typedef {{ [OWNER]?: number }} Owned */
createHook({
  init(_id, _type, _trigger, resource) {
    /** @type {Owned} */ (resource)[OWNER] = shared[RUNNING];
  },
  before() {
    shared[RUNNING] = /** @type {Owned} */ (executionAsyncResource())[OWNER] ?? 0;
  },
}).enable();

// Node raises an unhandled rejection as an uncaught exception, so this covers both.
process.on('uncaughtException', (error) => send({ type: 'stray', description: describeStray(error) }));

// Node's own relay may still hold what a function printed when its result has arrived and the command ends.
for (const stream of /** @type {const} */ (['stdout', 'stderr'])) {
  process[stream]._writev = (chunks, done) => {
    const bytes = new Uint8Array(Buffer.concat(chunks.map(({ chunk, encoding }) => Buffer.from(chunk, encoding))));
    const unprinted = Atomics.add(shared, UNPRINTED, bytes.length) + bytes.length;
    send({ type: 'print', stream, bytes });
    if (unprinted > MOST_UNPRINTED_BYTES) Atomics.wait(shared, UNPRINTED, unprinted);
    done();
  };
}

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {unknown} output
 * @returns {string}
 */
function jsonOf(output) {
  try {
    return JSON.stringify(output) ?? 'null';
  } catch (error) {
    if (!/BigInt/.test(String(error))) throw error;
    return createRequire(import.meta.url)('lossless-json').stringify(output);
  }
}

/**
 * @param {number} id
 * @param {string} name
 * @param {unknown} argument
 */
async function ask(id, name, argument) {
  const number = ++lastRequest;
  send({ type: 'request', id, number, name, argument });
  /** @type {ReplyMessage} */
  const { value, error } = await new Promise((resolve) => awaited.set(number, resolve));
  if (error) throw Object.assign(new Error(error.message), error);
  // A Buffer arrives without its methods.
  return value instanceof Uint8Array ? Buffer.from(value.buffer, value.byteOffset, value.length) : value;
}

/** @param {unknown} thrown */
function detailsOf(thrown) {
  const said = typeof thrown === 'string' ? { message: thrown } : Object(thrown);
  const fields = FAILURE_FIELDS.map((field) => [field, said[field]]);
  return Object.fromEntries(fields.filter(([, value]) => typeof value === 'string' || typeof value === 'number'));
}

/**
 * @param {CallMessage} call
 * @param {AbortController} controller
 * @returns {Promise<Result>}
 */
async function carryOut({ id, file, stamp, name, workflow, context }, controller) {
  let exports = loadModule(file, stamp);
  if (exports instanceof Promise) {
    Atomics.add(shared, LOADING, 1);
    try {
      exports = await exports;
    } catch (error) {
      return { type: 'unloadable', why: stamp === 'missing' ? 'there is no such file.' : messageOf(error) };
    } finally {
      Atomics.sub(shared, LOADING, 1);
    }
    // The calls that waited for the module go on one by one, so each output is sent before the next is made.
    await turnOf(workflow);
  } else if (!mayStart(workflow)) {
    await turnOf(workflow);
  }
  // A CommonJS module's exports may be found only under `default`.
  const holder = Object.hasOwn(exports, name) ? exports : Object(exports.default);
  const run = Object.hasOwn(holder, name) ? holder[name] : undefined;
  if (typeof run !== 'function') return { type: 'missing', exported: Object.keys(exports) };
  if (!take(shared, id)) return { type: 'withdrawn' };
  const reads = {};
  let output;
  try {
    const given = privateContext(context, () => controller.signal, reads);
    // They are not enumerable, so that the context can still be copied and sent on as data.
    for (const asked of ASKED)
      Object.defineProperty(given, asked, { value: (/** @type {unknown} */ argument) => ask(id, asked, argument) });
    output = await run(given);
  } catch (error) {
    return { type: 'threw', name: error instanceof Error ? error.name : undefined, details: detailsOf(error), reads };
  }
  try {
    const { rest, files } = await takeBytes(output);
    return { type: 'returned', json: jsonOf(rest), files, reads };
  } catch (error) {
    return { type: 'unwritable', why: messageOf(error), reads };
  }
}

/**
 * The thread waits while the main thread is behind, so that long outputs do not pile up between them.
 * @param {number} id
 * @param {Result} result
 */
function answer(id, result) {
  const length = result.type === 'returned' && result.json.length > LONG_OUTPUT ? result.json.length : 0;
  const unstored = Atomics.add(shared, UNSTORED, length) + length;
  send({ type: 'result', id, result, length });
  if (length > 0 && unstored > MOST_UNSTORED) Atomics.wait(shared, UNSTORED, unstored);
}

port.on('message', async (/** @type {ToThread} */ message) => {
  if (message.type !== 'ping') shared[RUNNING] = message.id;
  Atomics.add(shared, HEARD, 1);
  if (message.type === 'abort') {
    const { id, reason } = message;
    controllers.get(id)?.abort(reason === undefined ? undefined : new Error(reason));
  } else if (message.type === 'reply') {
    awaited.get(message.number)?.(message);
    awaited.delete(message.number);
  } else if (message.type === 'call') {
    const { id } = message;
    placeFields(message);
    const controller = new AbortController();
    controllers.set(id, controller);
    const result = await carryOut(message, controller);
    controllers.delete(id);
    answer(id, result);
  }
});
