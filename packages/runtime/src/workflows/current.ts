import { sep } from 'node:path';
import { ReweaveError, type Workflow } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import type { Catalog } from './catalog.ts';
import { findWorkflow, folderOf } from './find-workflow.ts';
import { IN_PLACE } from './heavy-files.ts';
import { loadWorkflow } from './load-workflow.ts';

/** As often as a server looks for edits. */
const FRESH_MS = 500;
/** A large file is kept for this many times as long as it took to read. */
const FRESH_PER_READ = 10;

/** The file that a run's workflow has now: where it was when the run started, or in `workflows/`. */
export async function currentFileOf(
  { name, directory }: Pick<Workflow, 'name' | 'directory'>,
  settings: Settings,
): Promise<string | undefined> {
  try {
    return await findWorkflow(name, [...new Set([directory, folderOf(settings)])], settings);
  } catch (error) {
    if (error instanceof ReweaveError && error.code === 'NOT_FOUND') return undefined;
    throw error;
  }
}

async function loadCurrent(stored: Workflow, settings: Settings): Promise<Workflow | undefined> {
  const file = await currentFileOf(stored, settings);
  const current = file === undefined ? undefined : await loadWorkflow(file, settings, IN_PLACE.serving);
  return current?.name === stored.name ? current : undefined;
}

/**
 * A run's workflow as its file is now, or as it was if it has no file. A file that is not valid is refused. One with plain
 * functions is a program's, whatever file has its name.
 */
export async function currentWorkflow(stored: Workflow, settings: Settings, load = loadCurrent): Promise<Workflow> {
  return stored.functions ? stored : ((await load(stored, settings)) ?? stored);
}

interface Look {
  at: number;
  freshUntil: number;
  found: Promise<Workflow | undefined>;
}

/** `currentWorkflow` for many runs, with no reading of a file for each. A program's own workflows go first. */
export class CurrentWorkflows {
  readonly #looks = new Map<string, Look>();

  constructor(
    private readonly settings: Settings,
    private readonly catalog?: Pick<Catalog, 'list'>,
  ) {}

  async of(stored: Workflow): Promise<Workflow> {
    const given = this.catalog?.list().find(({ file, name }) => file === '' && name === stored.name);
    return given?.workflow ?? currentWorkflow(stored, this.settings, () => this.#look(stored));
  }

  /** Whoever asks for work at that time means the files as they are then, or later. */
  forgetBefore(time: number): void {
    for (const [key, { at }] of this.#looks) if (at <= time) this.#looks.delete(key);
  }

  #look(stored: Workflow): Look['found'] {
    const key = JSON.stringify([stored.directory, stored.name]);
    const known = this.#looks.get(key);
    const began = performance.now();
    if (known && began < known.freshUntil) return known.found;
    const found = loadCurrent(stored, this.settings)
      .catch((error) => {
        // API clients see it, and have no use for the server's own paths.
        if (error instanceof ReweaveError) error.message = error.message.replaceAll(this.settings.directory + sep, '');
        throw error;
      })
      .finally(() => {
        look.freshUntil = performance.now() + Math.max(FRESH_MS, FRESH_PER_READ * (performance.now() - began));
      });
    const look: Look = { at: Date.now(), freshUntil: Infinity, found };
    this.#looks.set(key, look);
    return found;
  }
}
