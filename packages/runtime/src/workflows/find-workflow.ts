import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { ReweaveError } from '@reweave/engine';
import { filledText } from '../files/fields.ts';
import { type Document, readDocument } from '../files/read-document.ts';
import { isMapping } from '../files/spelled.ts';
import { quote, suggest } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';

export const FOLDER = 'workflows';
const WORKFLOW_FILE = /^[^.].*\.(ya?ml|json)$/i;
/** What the code beside the workflows may need. */
const NOT_WORKFLOWS = ['package.json', 'package-lock.json', 'tsconfig.json'];

export function folderOf({ directory }: Settings): string {
  return path.join(directory, FOLDER);
}

/** Absolute, and sorted. */
export async function workflowFiles(settings: Settings, folder = folderOf(settings)): Promise<string[]> {
  const names = await readdir(folder).catch((): string[] => []);
  const wanted = names.filter((name) => WORKFLOW_FILE.test(name) && !NOT_WORKFLOWS.includes(name));
  return wanted.sort().map((name) => path.join(folder, name));
}

export function readWorkflowFile(file: string, { limits }: Settings): Promise<Document> {
  return readDocument(file, { bytes: limits.workflowBytes, setting: 'limits.workflowBytes' });
}

/** Nothing if the file is no workflow, or cannot be read. */
async function nameIn(file: string, settings: Settings): Promise<string | undefined> {
  const { value } = await readWorkflowFile(file, settings).catch(() => ({ value: undefined }));
  if (!isMapping(value) || value.nodes === undefined) return undefined;
  return filledText.safeParse(value.name).data ?? path.parse(file).name;
}

/**
 * The file of the workflow with this name, in the first folder that has one. Failing that it is a file that is called
 * so, whose faults are then reported when it is loaded.
 */
export async function findWorkflow(name: string, folders: string[], settings: Settings): Promise<string> {
  const isCalledSo = (file: string): boolean => path.parse(file).name === name;
  const names: string[] = [];
  let namesake: string | undefined;
  for (const folder of folders) {
    const files = await workflowFiles(settings, folder);
    namesake ??= files.find(isCalledSo);
    for (const file of [...files.filter(isCalledSo), ...files.filter((other) => !isCalledSo(other))]) {
      const found = await nameIn(file, settings);
      if (found === name) return file;
      if (found) names.push(found);
    }
  }
  if (namesake) return namesake;
  const hint = suggest(path.parse(name).name, names);
  throw new ReweaveError('NOT_FOUND', `There is no workflow ${quote(name)} beside this file or in ${FOLDER}/.${hint}`);
}
