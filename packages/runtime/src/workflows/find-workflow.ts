import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { ReweaveError } from '@reweave/engine';
import { filledText } from '../files/fields.ts';
import { type Document, readDocument } from '../files/read-document.ts';
import { readText } from '../files/read-text.ts';
import { isMapping } from '../files/spelled.ts';
import { messageOf, quote, suggest } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { IN_PLACE, inPlaceOrInThread, TooHeavy } from './heavy-files.ts';

export const FOLDER = 'workflows';
const WORKFLOW_FILE = /^[^.].*\.(ya?ml|json)$/i;
/** What the code beside the workflows may need. */
const NOT_WORKFLOWS = ['package.json', 'package-lock.json', 'tsconfig.json'];
/** The top-level `name`, in YAML or JSON. */
const NAME_LINE = /^(?:name|[{ \t]{0,2}"name")[ \t]*:[ \t]*["']?([^"'#\n]*)/m;

/** The names in large files, which a search for another workflow would otherwise read again each time. */
const heavyNames = new Map<string, { stamp: string; name: string | undefined }>();

export function folderOf({ directory }: Settings): string {
  return path.join(directory, FOLDER);
}

/** Absolute, and sorted. */
export async function workflowFiles(settings: Settings, folder = folderOf(settings)): Promise<string[]> {
  const names = await readdir(folder).catch((): string[] => []);
  const wanted = names.filter((name) => WORKFLOW_FILE.test(name) && !NOT_WORKFLOWS.includes(name));
  return wanted.sort().map((name) => path.join(folder, name));
}

export function isCalled(file: string, name: string): boolean {
  return path.parse(file).name === name;
}

function sizeOf(file: string): Promise<number> {
  return stat(file).then(
    ({ size }) => size,
    () => 0,
  );
}

/** It throws `TooHeavy` for a file that is within the limit and over `inPlace`. */
export async function readWorkflowFile(
  file: string,
  { limits }: Settings,
  inPlace = IN_PLACE.always,
): Promise<Document> {
  const size = await sizeOf(file);
  if (size > inPlace && size <= limits.workflowBytes) throw new TooHeavy();
  const document = await readDocument(file, { bytes: limits.workflowBytes, setting: 'limits.workflowBytes' });
  if (document.aliasBytes > inPlace) throw new TooHeavy();
  return document;
}

/** It differs whenever the file has changed. */
export function stampOf(file: string): Promise<string> {
  return stat(file).then(({ ctimeMs, mtimeMs, size }) => `${ctimeMs} ${mtimeMs} ${size}`, messageOf);
}

/** The name that a workflow's file would have without its syntax error, as far as its text tells. */
async function nameInText(file: string, { limits }: Settings): Promise<string | undefined> {
  const text = await readText(file, { bytes: limits.workflowBytes }).catch(() => '');
  if (!/\bnodes\b/.test(text)) return undefined;
  return NAME_LINE.exec(text)?.[1]?.trim() || path.parse(file).name;
}

/** Nothing if the file is no workflow, or cannot be read. One that does not parse still has its name. */
export async function nameIn(file: string, settings: Settings, inPlace: number): Promise<string | undefined> {
  const read = async (most: number): Promise<string | undefined> => {
    const { value } = await readWorkflowFile(file, settings, most);
    if (!isMapping(value) || value.nodes === undefined) return undefined;
    return filledText.safeParse(value.name).data ?? path.parse(file).name;
  };
  const stamp = await stampOf(file);
  const known = heavyNames.get(file);
  if (known?.stamp === stamp) return known.name;
  const name = await inPlaceOrInThread({ task: 'name', file, settings }, inPlace, read).catch(() =>
    nameInText(file, settings),
  );
  if ((await sizeOf(file)) > IN_PLACE.serving) heavyNames.set(file, { stamp, name });
  return name;
}

/**
 * The file of the workflow with this name, in the first folder that has one. Failing that it is a file that is called
 * so, whose faults are then reported when it is loaded.
 */
export async function findWorkflow(
  name: string,
  folders: string[],
  settings: Settings,
  inPlace = IN_PLACE.serving,
): Promise<string> {
  const isCalledSo = (file: string): boolean => isCalled(file, name);
  const names: string[] = [];
  let namesake: string | undefined;
  for (const folder of folders) {
    const files = await workflowFiles(settings, folder);
    namesake ??= files.find(isCalledSo);
    for (const file of [...files.filter(isCalledSo), ...files.filter((other) => !isCalledSo(other))]) {
      const found = await nameIn(file, settings, inPlace);
      if (found === name) return file;
      if (found) names.push(found);
    }
  }
  if (namesake) return namesake;
  const hint = suggest(path.parse(name).name, names);
  throw new ReweaveError('NOT_FOUND', `There is no workflow ${quote(name)} beside this file or in ${FOLDER}/.${hint}`);
}

/** Whether a workflow was given by its file, and not by its name. */
export function isWorkflowPath(given: string): boolean {
  return /\.(ya?ml|json)$/i.test(given);
}
