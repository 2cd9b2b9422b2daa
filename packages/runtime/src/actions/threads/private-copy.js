// Copies of values for a function, which may change them. A long integer is text there, as `JSON.stringify` would throw
// on a bigint.

const INSPECT = Symbol.for('nodejs.util.inspect.custom');
const FIELDS = Symbol('lazy fields');
const LONG_LIST = 256;
const MOST_ACCESSORS = 10_000;

/**
 * The members of an object or a list that a shallow copy would share or leave as a bigint, each with its own plan.
 * @typedef {[key: string | number, Plan][]} Plan
 */
/** @typedef {{ value: unknown, make: (() => unknown) | undefined }} Field */

/** @type {Plan} */
const FLAT = [];
/** @type {WeakMap<unknown[], (() => unknown) | undefined>} */
const copiers = new WeakMap();
/**
 * Objects with the same accessors can have one shape.
 * @type {Map<string, PropertyDescriptor>}
 */
const accessors = new Map();
let clonersMade = 0;

/** @this {object} */
function asData() {
  return { ...this };
}

/**
 * They close over nothing but the key. V8 puts accessors among its old objects, so all that they referred to would outlive
 * the call until a full collection.
 * @param {string} key
 * @returns {PropertyDescriptor & ThisType<{ [FIELDS]: Map<string, Field> }>}
 */
function accessorsOf(key) {
  return {
    enumerable: true,
    configurable: true,
    get() {
      const field = /** @type {Field} */ (this[FIELDS].get(key));
      if (field.make) Object.assign(field, { value: field.make(), make: undefined });
      return field.value;
    },
    set(value) {
      this[FIELDS].set(key, { value, make: undefined });
    },
  };
}

/**
 * A property that is made when it is first read. Unlike a proxy, it survives `structuredClone`.
 * @param {any} holder
 * @param {string} key
 * @param {() => unknown} make
 */
export function defineLazily(holder, key, make) {
  if (!holder[FIELDS]) {
    Object.defineProperty(holder, FIELDS, { value: new Map() });
    Object.defineProperty(holder, INSPECT, { value: asData });
  }
  holder[FIELDS].set(key, { value: undefined, make });
  if (accessors.size >= MOST_ACCESSORS) accessors.clear();
  if (!accessors.has(key)) accessors.set(key, accessorsOf(key));
  Object.defineProperty(holder, key, /** @type {PropertyDescriptor} */ (accessors.get(key)));
}

/** @param {unknown} value */
const needsCopy = (value) => (typeof value === 'object' ? value !== null : typeof value === 'bigint');

/**
 * @param {any} value
 * @returns {Plan}
 */
function planOf(value) {
  if (typeof value === 'bigint') return FLAT;
  /** @type {Plan} */
  const plan = [];
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
    if (needsCopy(value[key])) plan.push([key, planOf(value[key])]);
  return plan.length > 0 ? plan : FLAT;
}

/**
 * For a list that is copied again and again. V8 clones an object five times as fast at a place in the code that has seen
 * few shapes, so each list gets a function of its own. The number keeps V8 from sharing them.
 * @param {unknown[]} list
 */
function copierOf(list) {
  const clone = new Function('value', `return { ...value }; // ${++clonersMade}`);
  /** @type {(value: any, plan: Plan) => unknown} */
  const follow = (value, plan) => {
    if (typeof value === 'bigint') return String(value);
    const copy = Array.isArray(value) ? value.slice() : clone(value);
    for (const step of plan) copy[step[0]] = follow(value[step[0]], step[1]);
    return copy;
  };
  const plan = planOf(list);
  return () => follow(list, plan);
}

/** @param {unknown[]} list */
function copyOfLongList(list) {
  if (!copiers.has(list)) {
    copiers.set(list, undefined);
    return list.map(privateCopy);
  }
  const copier = copiers.get(list) ?? copierOf(list);
  copiers.set(list, copier);
  return copier();
}

/** @param {unknown} value */
const isLongList = (value) => Array.isArray(value) && value.length >= LONG_LIST;

/**
 * A long list in an object is copied only if it is read.
 * @param {any} value
 * @returns {any}
 */
export function privateCopy(value) {
  if (!needsCopy(value)) return value;
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return isLongList(value) ? copyOfLongList(value) : value.map(privateCopy);
  const copy = { ...value };
  for (const key in copy) {
    const member = copy[key];
    if (isLongList(member)) defineLazily(copy, key, () => copyOfLongList(member));
    else if (needsCopy(member)) copy[key] = privateCopy(member);
  }
  return copy;
}
