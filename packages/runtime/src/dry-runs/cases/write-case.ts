import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { ReweaveError, type RunRecords, restore } from '@reweave/engine';
import type { Document } from 'yaml';
import type { Settings } from '../../settings/index.ts';
import { currentFileOf } from '../../workflows/current.ts';
import { folderOf } from '../../workflows/find-workflow.ts';
import { caseOfRun } from './case-of-run.ts';
import { TESTS_FOLDER } from './read-tests.ts';

async function documentAt(file: string, workflow: string): Promise<Document> {
  const { Document, parseDocument } = await import('yaml');
  const text = await readFile(file, 'utf8').catch((error) => {
    if (error.code === 'ENOENT') return '';
    throw error;
  });
  return text.trim() === '' ? new Document({ workflow, cases: [] }) : parseDocument(text, { intAsBigInt: true });
}

/** Adds the run's case to a test file, which keeps its comments. By default that is the workflow's own in `tests/`. */
export async function writeCase(
  run: RunRecords,
  settings: Settings,
  into?: string,
): Promise<{ file: string; name: string }> {
  const { name } = run.workflow;
  const source = await currentFileOf(run.workflow, settings);
  if (source === undefined)
    throw new ReweaveError('NOT_FOUND', `The workflow ${name} has no file, so a test could not run it.`);
  const workflow = path.dirname(source) === folderOf(settings) ? name : path.relative(settings.directory, source);
  const usual = path.join(settings.directory, TESTS_FOLDER, `${path.parse(source).name}.yaml`);
  const file = into ?? path.relative(process.cwd(), usual);
  const written = caseOfRun(restore(run));

  const { isSeq } = await import('yaml');
  const document = await documentAt(file, workflow);
  const cases = document.errors.length === 0 && document.get('cases');
  if (!isSeq(cases) || String(document.get('workflow')) !== workflow)
    throw new ReweaveError(
      'BAD_USER_INPUT',
      `${file} is not a list of cases for ${name}, so it was left as it is. Name another file after the run.`,
    );
  if (cases.items.length === 0) cases.flow = false;
  cases.add(document.createNode(written, { aliasDuplicateObjects: false }));
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, document.toString({ lineWidth: 0 }));
  return { file, name: String(written.name) };
}
