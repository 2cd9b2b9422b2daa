import { FAILURE_KINDS, type Json, MUTATION_TYPES, RUN_STATUSES } from '@reweave/engine';
import { duration, type Field, filledText, json, number, text, word } from '../../files/fields.ts';
import { isMapping } from '../../files/spelled.ts';
import { either, fields, list, optional, record } from '../../files/structure.ts';

const hasOnly =
  (key: string) =>
  (value: unknown): boolean =>
    isMapping(value) && Object.keys(value).join() === key;

const failure = either(
  isMapping,
  fields({
    kind: optional(word(FAILURE_KINDS), 'Default: what `status` means, or else ACTION_FAILED.'),
    message: optional(text, 'What it says. With `status`, the body of the response.'),
    status: optional(number({ minimum: 300, maximum: 599 }, 'integer'), 'The HTTP status that it is answered with.'),
    retryAfter: optional(duration, 'The wait that it asks for.'),
    blockedOn: optional(filledText, 'The node whose output it lacks.'),
    blame: optional(filledText, 'The node whose output it holds to be wrong.'),
    topic: optional(filledText, 'What the failure is about.'),
  }),
  text,
);

const failing = fields({ failure });
const giving = json.transform((output) => ({ output }));
const oneTry = either(
  hasOnly('failure'),
  failing,
  either(hasOnly('output'), fields({ output: json }, ['output']), giving),
);
const mock = either(
  hasOnly('tries'),
  fields({
    tries: list(oneTry)
      .refine((tries) => tries.length > 0, 'Give at least one try.')
      .describe('What each try gives, in order: an output, `{ output }` or `{ failure }`. The last one repeats.'),
  }),
  either(hasOnly('failure'), failing, giving),
);

const expectation = fields(
  {
    status: optional(word(RUN_STATUSES), 'How the run ends, or waits. Default: COMPLETED.'),
    output: optional(json, "The run's whole output."),
    outputs: optional(record(json), 'The outputs of these nodes.'),
    skipped: optional(list(filledText), 'These nodes are skipped. An empty list says that none is.'),
    repairs: optional(list(word(MUTATION_TYPES)), 'All the repairs that are made, in order.'),
  },
  ['output'],
);

const testCase = fields({
  name: filledText.describe('What it shows.'),
  input: optional(json, "The run's input."),
  mock: optional(record(mock), "Outputs by node id, or `{ tries }`. An output must pass the node's schema."),
  checks: optional(record(mock), "What a node's check answers, such as `{ pass: true }`, by node id."),
  expect: optional(expectation, 'What must hold once the run is at rest.'),
});

const testShape = {
  workflow: filledText.describe("A workflow's name, or the path of its file from the project's folder."),
  cases: list(testCase).describe('Each is one run.'),
};

export const testFile = fields(testShape);

type Of<F> = F extends Field<infer T> ? T : never;

export type TestCase = Of<typeof testCase>;
export type MockedFailure = Of<typeof failure>;
export type Try = { output: Json } | { failure: MockedFailure };
export type Mock = Try | { tries: Try[] };
