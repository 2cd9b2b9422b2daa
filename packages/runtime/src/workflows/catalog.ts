import path from 'node:path';
import { ReweaveError, type Workflow } from '@reweave/engine';
import { messageOf, quote, suggest } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { sha256 } from '../store/chain.ts';
import { FOLDER, folderOf, stampOf, workflowFiles } from './find-workflow.ts';
import { IN_PLACE } from './heavy-files.ts';
import { loadWorkflow } from './load-workflow.ts';

/** Polling sees what file events miss: a folder made later or swapped whole, and network or container mounts. */
const POLL_MS = 500;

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

type Loaded = CatalogEntry & { stamp: string };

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
    const entry = last && last.stamp === stampFor(last) ? last : await load(file, last, settings, inPlace);
    entries.push({ ...entry, stamp: stampFor(entry) });
  }
  return entries;
}

async function load(
  file: string,
  last: CatalogEntry | undefined,
  settings: Settings,
  inPlace: number,
): Promise<CatalogEntry> {
  try {
    const workflow = await loadWorkflow(file, settings, inPlace);
    return { file, name: workflow.name, workflow };
  } catch (error) {
    // API clients see it, and have no use for the server's own paths.
    const message = messageOf(error).replaceAll(folderOf(settings), FOLDER);
    return { file, name: last?.name ?? path.parse(file).name, workflow: last?.workflow, error: message };
  }
}

/** Of two files with one name, the first keeps it. */
function withoutClashes(loaded: Loaded[]): CatalogEntry[] {
  const shortNameOf = (file: string): string => path.join(FOLDER, path.basename(file));
  const owners = new Map<string, string>();
  return loaded.map(({ file, name, workflow, error }) => {
    const owner = workflow && owners.get(name);
    if (owner)
      return {
        file,
        name,
        error: `${shortNameOf(file)}: the name ${quote(name)} is taken by ${shortNameOf(owner)}. Rename one.`,
      };
    if (workflow) owners.set(name, file);
    return { file, name, workflow, error };
  });
}

function find(name: string, entries: CatalogEntry[]): Workflow {
  const named = entries.filter((entry) => entry.name === name);
  const workflow = named.find((entry) => entry.workflow)?.workflow;
  if (workflow) return workflow;
  if (named[0]?.error) throw new ReweaveError('BAD_USER_INPUT', named[0].error);
  throw new ReweaveError(
    'NOT_FOUND',
    `There is no workflow ${quote(name)}.${suggest(
      name,
      entries.map((entry) => entry.name),
    )}`,
  );
}
