import path from 'node:path';
import { ReweaveError, type Workflow } from '@reweave/engine';
import { messageOf, quote, suggest } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { sha256 } from '../store/chain.ts';
import { FOLDER, folderOf, isCalled, nameIn, stampOf, workflowFiles } from './find-workflow.ts';
import { IN_PLACE } from './heavy-files.ts';
import { loadWorkflow } from './load-workflow.ts';

/** Polling sees what file events miss: a folder made later or swapped whole, and network or container mounts. */
const POLL_MS = 500;
/** A broken file is tried again, as what it lacks may be outside the folder. The pause doubles up to this. */
const LONGEST_PAUSE_MS = 30_000;
/** The pause is also at least this many times as long as the try took. */
const PAUSE_PER_TRY = 100;

export interface CatalogEntry {
  /** Absolute, or empty for a definition that a program gave. */
  file: string;
  name: string;
  /** The last version that was valid. */
  workflow?: Workflow;
  /** What is wrong with the file as it is now. */
  error?: string;
}

/** The workflows in a project's `workflows/` folder. */
export interface Catalog {
  list(): CatalogEntry[];
  /** Throws `NOT_FOUND`, or the file's error if it has never been valid. */
  get(name: string): Workflow;
  close(): void;
}

interface Read extends CatalogEntry {
  /** It fails to load and has no `nodes`, so it keeps no other file from its name. */
  isStray?: boolean;
  retry?: { at: number; pauseMs: number };
}

type Loaded = Read & { stamp: string };

interface CatalogOptions {
  watch?: boolean;
  /** A program's own workflows. Each goes before a file of the same name. */
  given?: Workflow[];
}

export async function openCatalog(
  settings: Settings,
  { watch = false, given = [] }: CatalogOptions = {},
): Promise<Catalog> {
  const defined = given.map((workflow) => ({ file: '', name: workflow.name, workflow }));
  const isDefined = ({ name }: CatalogEntry): boolean => defined.some((entry) => entry.name === name);
  let loaded = await scan(settings, [], IN_PLACE.starting);
  let timer: NodeJS.Timeout | undefined;
  const poll = async (): Promise<void> => {
    loaded = await scan(settings, loaded, IN_PLACE.serving);
    timer?.refresh();
  };
  if (watch) timer = setTimeout(poll, POLL_MS).unref();
  const list = (): CatalogEntry[] => [...defined, ...withoutClashes(loaded).filter((entry) => !isDefined(entry))];
  return {
    list,
    get: (name) => find(name, list()),
    close: () => {
      clearTimeout(timer);
      timer = undefined;
    },
  };
}

async function scan(settings: Settings, previous: Loaded[], inPlace: number): Promise<Loaded[]> {
  const files = await workflowFiles(settings);
  const known = new Map(previous.map((entry) => [entry.file, entry]));
  const stamps = await Promise.all([...files, folderOf(settings)].map(stampOf));
  const folderStamp = sha256(stamps.join());
  const entries: Loaded[] = [];
  for (const [index, file] of files.entries()) {
    // One that runs other files depends on them, and what a broken one lacked may have come.
    const stampFor = ({ error, workflow }: CatalogEntry): string =>
      error || workflow?.files ? folderStamp : (stamps[index] as string);
    const last = known.get(file);
    const same = last && last.stamp === stampFor(last) ? last : undefined;
    const isKept = same && performance.now() < (same.retry?.at ?? Infinity);
    const entry = isKept ? same : await load(file, last, settings, inPlace, same?.retry?.pauseMs);
    entries.push({ ...entry, stamp: stampFor(entry) });
  }
  return entries;
}

async function load(
  file: string,
  last: CatalogEntry | undefined,
  settings: Settings,
  inPlace: number,
  lastPauseMs = POLL_MS,
): Promise<Read> {
  const began = performance.now();
  try {
    const workflow = await loadWorkflow(file, settings, inPlace);
    return { file, name: workflow.name, workflow };
  } catch (error) {
    // API clients see it, and have no use for the server's own paths.
    const message = messageOf(error).replaceAll(folderOf(settings), FOLDER);
    const name = last?.workflow?.name ?? (await nameIn(file, settings, inPlace));
    const now = performance.now();
    const pauseMs = Math.min(2 * lastPauseMs, LONGEST_PAUSE_MS);
    const retry = { at: now + Math.max(pauseMs, PAUSE_PER_TRY * (now - began)), pauseMs };
    return {
      file,
      name: name ?? path.parse(file).name,
      workflow: last?.workflow,
      error: message,
      isStray: !name,
      retry,
    };
  }
}

/** As in `findWorkflow`, a name belongs to the file that is called so, or else to the first, valid or not. */
function withoutClashes(loaded: Loaded[]): CatalogEntry[] {
  const shortNameOf = (file: string): string => path.join(FOLDER, path.basename(file));
  const owners = new Map<string, string>();
  for (const { file, name, isStray } of loaded) {
    const owner = owners.get(name);
    if (!isStray && (!owner || (isCalled(file, name) && !isCalled(owner, name)))) owners.set(name, file);
  }
  return loaded.map(({ file, name, workflow, error }) => {
    const owner = workflow && owners.get(name);
    if (owner && owner !== file)
      return {
        file,
        name,
        error: `${shortNameOf(file)}: the name ${quote(name)} is taken by ${shortNameOf(owner)}. Rename one.`,
      };
    return { file, name, workflow, error };
  });
}

function find(name: string, entries: CatalogEntry[]): Workflow {
  const named = entries.filter((entry) => entry.name === name);
  const workflow = named.find((entry) => entry.workflow)?.workflow;
  if (workflow) return workflow;
  if (named.length > 0) throw new ReweaveError('BAD_USER_INPUT', named.map(({ error }) => error).join('\n'));
  throw new ReweaveError(
    'NOT_FOUND',
    `There is no workflow ${quote(name)}.${suggest(
      name,
      entries.map((entry) => entry.name),
    )}`,
  );
}
