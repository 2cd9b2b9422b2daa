import path from 'node:path';
import { definitionIdOf, ReweaveError, type Workflow } from '@reweave/engine';
import type { FieldPath, Problems } from '../../files/problems.ts';
import { isMapping } from '../../files/spelled.ts';
import { quote, suggest } from '../../files/wording.ts';
import { VENDORS } from '../../providers/catalogue/vendors.ts';
import type { Settings } from '../../settings/index.ts';
import {
  findWorkflow,
  folderOf,
  isWorkflowPath,
  readWorkflowFile,
  workflowFiles,
} from '../../workflows/find-workflow.ts';
import { inspectWorkflow } from '../../workflows/load-workflow.ts';
import { writtenSteps } from '../../workflows/written-steps.ts';
import { withAnySecret } from './made-up-secrets.ts';
import { type TestCase, testFile } from './test-file.ts';

export const TESTS_FOLDER = 'tests';

export interface Suite {
  file: string;
  workflow: Workflow;
  cases: TestCase[];
}

/** JSON files beside them are often other tests' data, so only YAML is taken. */
export async function testFiles(settings: Settings): Promise<string[]> {
  const files = await workflowFiles(settings, path.join(settings.directory, TESTS_FOLDER));
  return files.filter((file) => /\.ya?ml$/i.test(file)).map((file) => path.relative(process.cwd(), file));
}

/** A node that names no model has the same one on every machine, whichever keys are set there. */
async function workflowNamed(name: string, settings: Settings): Promise<Workflow> {
  const file = isWorkflowPath(name)
    ? path.resolve(settings.directory, name)
    : await findWorkflow(name, [folderOf(settings)], settings);
  const fallback = settings.fallback.length > 0 ? settings.fallback : [`anthropic/${VENDORS.anthropic.usual}`];
  return (await inspectWorkflow(file, { ...settings, fallback, env: withAnySecret(settings.env) })).workflow;
}

function checkNames(cases: TestCase[], workflow: Workflow, problems: Problems): void {
  const steps = [...writtenSteps(workflow)];
  const nodes = [...new Set(steps.map(({ id }) => id))];
  const skills = [...new Set(steps.flatMap(({ file }) => file.skills.map(({ name }) => name)))];
  const check = (name: string, at: FieldPath, known = nodes): void => {
    if (!known.includes(definitionIdOf(name)))
      problems.add(at, () => `${workflow.name} has no node ${quote(name)}.${suggest(name, known)}`);
  };
  for (const [index, { mock = {}, checks = {}, expect = {} }] of cases.entries()) {
    const at = ['cases', index];
    for (const name of Object.keys(mock)) check(name, [...at, 'mock', name], [...nodes, ...skills]);
    for (const name of Object.keys(checks)) check(name, [...at, 'checks', name]);
    for (const name of Object.keys(expect.outputs ?? {})) check(name, [...at, 'expect', 'outputs', name]);
    for (const name of expect.skipped ?? []) check(name, [...at, 'expect', 'skipped']);
  }
}

/** A `ReweaveError` lists the file's problems, one a line. */
export async function readSuite(file: string, settings: Settings): Promise<Suite> {
  const { value, problems } = await readWorkflowFile(file, settings);
  // Fields that start with x- are a place for anchors.
  const own = isMapping(value)
    ? Object.fromEntries(Object.entries(value).filter(([key]) => !key.startsWith('x-')))
    : value;
  const written = problems.parse(testFile, own);
  if (!written || problems.any) throw problems.toError();
  const workflow = await workflowNamed(written.workflow, settings).catch((error) => {
    if (!(error instanceof ReweaveError) || error.code !== 'NOT_FOUND') throw error;
    problems.add(['workflow'], error.message.replace('beside this file or ', ''));
    throw problems.toError();
  });
  checkNames(written.cases, workflow, problems);
  if (problems.any) throw problems.toError();
  return { file, workflow, cases: written.cases };
}
