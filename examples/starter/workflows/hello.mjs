// A step is a function. It is given the context, returns its output, and fails by throwing.
export function greet({ input, with: { version }, attempt }) {
  if (attempt === 1) throw new Error('The first try fails on purpose.');
  return `Hello, ${input?.name ?? 'world'}, from Node ${version}.`;
}
