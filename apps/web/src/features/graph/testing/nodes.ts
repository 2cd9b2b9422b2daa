export function node(id, needs = [], more = {}) {
  return {
    id,
    needs,
    action: 'llm',
    skill: null,
    models: ['a/small'],
    role: null,
    helperOf: null,
    dropped: false,
    ...more,
  };
}

export function numbered(stem, count, needsOf = (_index) => []) {
  return Array.from({ length: count }, (_, index) => node(`${stem}_${index}`, needsOf(index)));
}
