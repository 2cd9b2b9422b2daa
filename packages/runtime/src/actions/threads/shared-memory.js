// A thread loads its files by their paths, from the sources as from the bundle. So they are JavaScript, typed in JSDoc.

// Places in the memory that a thread shares with the pool, which can read them even when the thread is busy or dead.

/** The id of the call whose code ran last, or 0. */
export const RUNNING = 0;
/** How many messages the thread has read. */
export const HEARD = 1;
/** How many modules are being loaded. */
export const LOADING = 2;
/** How many bytes of printed output are on their way. */
export const UNPRINTED = 3;
/** How many characters of long outputs are on their way to the store. */
export const UNSTORED = 4;
const FIRST_OFFER = 5;
export const MOST_CALLS = 2 ** 16;
export const SHARED_BYTES = (FIRST_OFFER + MOST_CALLS) * Int32Array.BYTES_PER_ELEMENT;

/**
 * Notes that a call is on its way, unless an earlier one still has its place.
 * @param {Int32Array} shared
 * @param {number} id
 */
export function offer(shared, id) {
  return Atomics.compareExchange(shared, FIRST_OFFER + (id % MOST_CALLS), 0, id) === 0;
}

/**
 * Whether the call has neither started nor been withdrawn.
 * @param {Int32Array} shared
 * @param {number} id
 */
export function isOffered(shared, id) {
  return Atomics.load(shared, FIRST_OFFER + (id % MOST_CALLS)) === id;
}

/**
 * The thread takes an offer to start the call, and the pool to withdraw it. Only the first of them succeeds.
 * @param {Int32Array} shared
 * @param {number} id
 */
export function take(shared, id) {
  return Atomics.compareExchange(shared, FIRST_OFFER + (id % MOST_CALLS), id, 0) === id;
}
