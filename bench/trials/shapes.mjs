import { readFileSync } from 'node:fs';

const ids = (count) => Array.from({ length: count }, (_, index) => `step${index}`);

/** The tasks in a file of `{ id, parents, seconds }`, with their times scaled to give this critical path. */
function recorded({ file, criticalPathMs }) {
  const tasks = new Map(JSON.parse(readFileSync(file, 'utf8')).map((task) => [task.id, task]));
  const endOf = (task) => (task.end ??= task.seconds + Math.max(0, ...task.parents.map((id) => endOf(tasks.get(id)))));
  const scale = criticalPathMs / Math.max(...[...tasks.values()].map(endOf));
  return [...tasks.values()].map(({ id, parents, seconds }) => ({ id, needs: parents, with: { ms: seconds * scale } }));
}

/** The input of a run, for the shapes that take one. Each element of `list` is a step. */
export const INPUTS = {
  each: (size) => ({ list: Array.from({ length: size }, (_, index) => index) }),
  items: (size) => ({
    list: ids(size).map((order, amount) => ({ order, amount, note: 'An order of average length.' })),
  }),
};

export const SHAPES = {
  chain: (size) => ids(size).map((id, index, all) => ({ id, needs: index === 0 ? [] : [all[index - 1]] })),
  fanOut: (size) => [...ids(size).map((id) => ({ id, needs: [] })), { id: 'join', needs: ids(size) }],
  each: (size) => [{ id: 'one', needs: [], each: '{{ input.list }}', concurrency: size }],
  recorded,
  // Every item is given the whole list twice: in the run's input, and as the output of a node that it needs.
  items: () => [
    { id: 'list', needs: [], call: undefined, idempotent: undefined, value: '{{ input.list }}' },
    { id: 'one', needs: ['list'], each: '{{ needs.list }}', with: { order: '{{ item.order }}' } },
  ],
};
