import type { Action } from '@reweave/engine';
import { digestOf } from './context.ts';
import { forgetImports, importsOf, SCRIPT } from './imports.ts';
import { fileIn, forgetStamp, moduleStamp, recentStamp } from './module-stamp.ts';

/** The stamp of each file that a module imports, directly or not, as the calls that start now are to run it. */
export function importStamps(module: string): Map<string, string> {
  const stamps = new Map<string, string>();
  const files = new Set(importsOf(module, recentStamp(module)));
  for (const file of files) {
    const stamp = recentStamp(file);
    stamps.set(file, stamp);
    for (const imported of importsOf(file, stamp)) files.add(imported);
  }
  return stamps;
}

/** After a failure, whose fix may be on its way, the next call looks at these files at once. */
export function suspectCode(files: string[]): void {
  for (const file of files) {
    forgetStamp(file);
    forgetImports(file);
  }
}

function filesNamedBy(action: Action): string[] {
  if (action.type === 'call') return action.module === undefined ? [] : [action.module];
  if (action.type !== 'run') return [];
  const { command } = action;
  const words = typeof command === 'string' ? command.trim().split(/[\s"';|&()]+/) : command;
  return words.filter((word, index) => SCRIPT.test(word) || (index === 0 && word.startsWith('.')));
}

/** A digest of a function's module or of the scripts that a command names, with what they import. Other actions have none. */
export function codeStamp(action: Action, directory: string, stampOf = moduleStamp): string | undefined {
  const files = new Set(filesNamedBy(action).map((name) => fileIn(directory, name)));
  const stamps: string[] = [];
  for (const file of files) {
    const stamp = stampOf(file);
    if (stamp !== 'missing' || (action.type === 'call' && stamps.length === 0)) stamps.push(stamp);
    for (const imported of importsOf(file, stamp)) files.add(imported);
  }
  return stamps.length > 1 ? digestOf(stamps) : stamps[0];
}

/** The short form that is kept with a result. Just before a function starts, it is of the version that will run. */
export function codeMark(action: Action, directory: string, isStarting = false): string | undefined {
  if (action.type !== 'call' && action.type !== 'run') return undefined;
  return codeStamp(action, directory, isStarting && action.type === 'call' ? recentStamp : moduleStamp)?.slice(0, 16);
}
