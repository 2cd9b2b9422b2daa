import { readFile, stat } from 'node:fs/promises';
import { isMapping } from '../files/spelled.ts';
import type { Settings } from '../settings/settings.ts';
import { readWorkflowFile, workflowFiles } from './find-workflow.ts';
import { IN_PLACE, inPlaceOrInThread } from './heavy-files.ts';

/** As often as a server looks for edits. */
const FRESH_MS = 500;
/** The field's name, or an escape that could be a part of it. */
const SIGNS = ['secretEnv', '\\x', '\\u', '\\U', '\\\n', '\\\r'];
const COMMENT_LINES = /^[ \t]*#.*/gm;
const FIELD = /\bsecretEnv["']?[\s:]+["']?([A-Za-z_]\w*)/g;

/** The variables that each file names, by its path and version. */
type Found = Map<string, string[]>;

const looks = new WeakMap<Settings, { at: number; found: Promise<Found> }>();

/** Those of its `triggers`. It checks nothing else, so a fault elsewhere hides none. */
export async function secretsIn(file: string, settings: Settings, inPlace: number): Promise<string[]> {
  const { value } = await readWorkflowFile(file, settings, inPlace);
  const triggers: unknown[] = isMapping(value) ? [value.triggers].flat() : [];
  return triggers.flatMap((one) => (isMapping(one) && typeof one.secretEnv === 'string' ? one.secretEnv : []));
}

function namedInText(text: string): string[] {
  return [...text.replace(COMMENT_LINES, '').matchAll(FIELD)].flatMap(([, name]) => name ?? []);
}

async function namedIn(file: string, size: number, settings: Settings): Promise<string[]> {
  if (size > settings.limits.workflowBytes) return [];
  const bytes = await readFile(file);
  // Steps wait for this, and a large file takes seconds to parse.
  if (!SIGNS.some((sign) => bytes.includes(sign))) return [];
  const job = { task: 'secrets', file, settings } as const;
  const read = (most: number): Promise<string[]> => secretsIn(file, settings, most);
  const names = await inPlaceOrInThread(job, IN_PLACE.serving, read).catch(() => []);
  // A syntax error, or a slip in `triggers`, leaves the file's last valid version in use, with its webhooks.
  return names.length > 0 ? names : namedInText(bytes.toString());
}

async function look(settings: Settings, before?: Promise<Found>): Promise<Found> {
  const known = await before;
  const entryOf = async (file: string): Promise<[string, string[]]> => {
    const found = await stat(file).catch(() => undefined);
    const version = `${file} ${found?.ctimeMs}`;
    return [version, known?.get(version) ?? (await namedIn(file, found?.size ?? 0, settings).catch(() => []))];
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
