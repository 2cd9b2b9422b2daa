// Templates for tests are JavaScript: a string that starts with = is an expression over the job.

const compiled = new Map();

function compile(template) {
  if (!compiled.has(template))
    compiled.set(template, new Function('job', `with (job) { return ${template.slice(1)}; }`));
  return compiled.get(template);
}

function evaluate(template, job, input) {
  if (typeof template === 'string' && template.startsWith('='))
    return compile(template)({ ...job, input: job.input ?? input });
  if (typeof template !== 'object' || template === null) return template;
  if (Array.isArray(template)) return template.map((item) => evaluate(item, job, input));
  return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, evaluate(item, job, input)]));
}

function attempt(render) {
  try {
    return { value: JSON.parse(JSON.stringify(render() ?? null)) };
  } catch (error) {
    return { failure: { kind: 'INVALID_REQUEST', message: error.message, unbuildable: true, didNothing: true } };
  }
}

function reads(template) {
  const found = template.startsWith('=')
    ? template.match(/(?<![\w.])(needs|input|item|previous|args|output)\b(\.\w+)*/g)
    : [];
  return (found ?? []).map((path) => ({
    path: path.replace(/^args/, 'with').split('.'),
    isCopy: template === `=${path}`,
  }));
}

const halfOf = (size, half) => (half ? Math.floor(size / 2) : Math.ceil(size / 2));

export function rendererFor(input = {}) {
  const argumentsOf = (job) => ({ ...job.arguments, ...evaluate(job.node.with ?? {}, job, input), ...job.edits });
  const value = (template, job, more = {}) =>
    attempt(() => evaluate(template, { ...job, args: argumentsOf(job), ...more }, input));
  // A step with `with` reads only that. Any other reads its item, or else all its needs.
  const describe = (job) => [
    evaluate(job.node.method, job, input),
    job.node.with ? argumentsOf(job) : (job.item ?? job.needs),
    job.conversation?.past ?? job.arguments ?? job.previous,
  ];
  return {
    reads,
    conditionReads: (condition) => reads(condition).map(({ path }) => path),
    value,
    text: value,
    time: value,
    condition: (template, job, output) => value(template, job, { output }),
    input: (_, job) => attempt(() => argumentsOf(job)),
    approval: (job) => attempt(() => ({ action: { with: argumentsOf(job) }, digest: JSON.stringify(describe(job)) })),
    work: (job) => attempt(() => JSON.stringify(describe(job))),
    code: () => undefined,
    splitSize: (job) =>
      attempt(() => (job.node.role?.cuts ?? []).reduce(halfOf, argumentsOf(job)[job.node.split].length)).value ??
      undefined,
    rejection: ({ node: { schema } }, output) =>
      schema?.const !== undefined && schema.const !== output
        ? { kind: 'INVALID_OUTPUT', message: 'not that' }
        : undefined,
  };
}
