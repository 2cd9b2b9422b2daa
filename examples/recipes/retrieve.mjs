export function citesPassages({ output, needs }) {
  const unknown = output.sources.filter((source) => !needs.passages.some(({ id }) => String(id) === source));
  return { pass: unknown.length === 0, message: `These are not ids of passages: ${unknown.join(', ')}` };
}
