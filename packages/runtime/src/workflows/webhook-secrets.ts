import { stat } from 'node:fs/promises';
import { isMapping } from '../files/spelled.ts';
import type { Settings } from '../settings/settings.ts';
import { readWorkflowFile, workflowFiles } from './find-workflow.ts';

/** As often as a server looks for edits. */
const FRESH_MS = 500;

/** The variables that each file names, by its path and version. */
type Found = Map<string, string[]>;

const looks = new WeakMap<Settings, { at: number; found: Promise<Found> }>();

/** It reads no more than that, so a file with other faults still keeps its secret. */
async function namedIn(file: string, settings: Settings): Promise<string[]> {
  const { value } = await readWorkflowFile(file, settings).catch(() => ({ value: undefined }));
  const triggers: unknown[] = isMapping(value) ? [value.triggers].flat() : [];
  return triggers.flatMap((one) => (isMapping(one) && typeof one.secretEnv === 'string' ? one.secretEnv : []));
}

async function look(settings: Settings, before?: Promise<Found>): Promise<Found> {
  const known = await before;
  const entryOf = async (file: string): Promise<[string, string[]]> => {
    const version = `${file} ${(await stat(file).catch(() => undefined))?.ctimeMs}`;
    return [version, known?.get(version) ?? (await namedIn(file, settings))];
  };
  return new Map(await Promise.all((await workflowFiles(settings)).map(entryOf)));
}

/** The variables that verify the webhooks of any of the project's workflows. */
export async function webhookSecretsOfProject(settings: Settings): Promise<string[]> {
  let last = looks.get(settings);
  if (!last || performance.now() - last.at > FRESH_MS) {
    last = { at: performance.now(), found: look(settings, last?.found) };
    looks.set(settings, last);
  }
  return [...(await last.found).values()].flat();
}
