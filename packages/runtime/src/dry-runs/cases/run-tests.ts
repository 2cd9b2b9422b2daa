import { ReweaveError, type Workflow } from '@reweave/engine';
import type { Logger } from 'pino';
import { cannotStart } from '../../actions/failures.ts';
import { McpServers } from '../../mcp/index.ts';
import type { Models } from '../../providers/models.ts';
import { newRunId } from '../../run/run-id.ts';
import type { Settings } from '../../settings/index.ts';
import { acceptInput } from '../../workflows/input.ts';
import { dryRun } from '../dry-run.ts';
import { type Sandbox, withSandbox } from '../sandbox.ts';
import { type Problem, problemsOf } from './expectations.ts';
import { withSecretsOf } from './made-up-secrets.ts';
import { Mocks } from './mocks.ts';
import { readSuite, type Suite, TESTS_FOLDER, testFiles } from './read-tests.ts';
import type { TestCase } from './test-file.ts';

export interface CaseResult {
  file: string;
  name: string;
  passed: boolean;
  problems: Problem[];
}

export interface TestReport {
  passed: number;
  failed: number;
  cases: CaseResult[];
}

async function runCase(
  sandbox: Sandbox,
  workflow: Workflow,
  testCase: TestCase,
  signal: AbortSignal,
): Promise<Problem[]> {
  const settings = { ...sandbox.settings, env: withSecretsOf(workflow, sandbox.settings.env), mcp: new Map() };
  const ending = new AbortController();
  const fail = (problem: string): void => ending.abort(problem);
  // Every other model call is intercepted before it gets this far.
  const models: Models = {
    async ask() {
      const problem = 'A function calls a model through `llm`, and has no mock. Give its output under `mock`.';
      fail(problem);
      return { failure: cannotStart(problem) };
    },
  };
  try {
    const start = { id: newRunId(Date.now()), workflow, input: await acceptInput(workflow, testCase.input, settings) };
    const services = sandbox.servicesWith({ settings, models, mcp: new McpServers(settings) });
    const state = await dryRun(services, start, new Mocks(testCase, fail), AbortSignal.any([signal, ending.signal]));
    return ending.signal.aborted ? [{ message: ending.signal.reason, diff: [] }] : problemsOf(state, testCase.expect);
  } catch (error) {
    if (error instanceof ReweaveError) return [{ message: error.message, diff: [] }];
    throw error;
  }
}

/** Runs the cases of these files, or of all in `tests/`. None runs unless every file is valid. */
export async function runTests(
  given: string[],
  { settings, log, signal }: { settings: Settings; log: Logger; signal: AbortSignal },
): Promise<TestReport> {
  const suites: Suite[] = [];
  for (const file of given.length > 0 ? given : await testFiles(settings)) suites.push(await readSuite(file, settings));
  if (suites.every(({ cases }) => cases.length === 0))
    throw new ReweaveError(
      'BAD_USER_INPUT',
      `There are no cases in ${given.join(', ') || `${TESTS_FOLDER}/*.yaml`}. \`reweave test --from <run>\` writes one from a run.`,
    );
  const results: CaseResult[] = [];
  await withSandbox(settings, log, async (sandbox) => {
    for (const { file, workflow, cases } of suites)
      for (const testCase of cases) {
        const problems = await runCase(sandbox, workflow, testCase, signal);
        if (signal.aborted) return;
        results.push({ file, name: testCase.name, passed: problems.length === 0, problems });
      }
  });
  const passed = results.filter((result) => result.passed).length;
  return { passed, failed: results.length - passed, cases: results };
}
