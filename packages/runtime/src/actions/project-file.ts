// The path of a `file` action may come from a run's input or from a model, so it is kept to what the project means to share.
import { constants } from 'node:fs';
import { open, readdir, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { ReweaveError } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { fileTooLarge } from '../store/files.ts';

/** Names that are refused in any folder, since one project may lie inside another. */
const PRIVATE_NAMES: [name: RegExp, what: string][] = [
  [/^\.env($|rc$|[^a-z])|\.env$/, 'an .env file'],
  [/^\.git$/, 'a part of .git'],
  [/^reweave\.(ya?ml|json)($|[.~])/, 'the settings'],
  [/^\.reweave$|^reweave\.db/, "a part of Reweave's data"],
];

/** As a file system that ignores case reads it. */
function folded(name: string): string {
  return name.normalize('NFKC').toLowerCase();
}

function isWithin(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

function privateByName(relative: string): string | undefined {
  const names = folded(relative).split(path.sep);
  return PRIVATE_NAMES.find(([pattern]) => names.some((name) => pattern.test(name)))?.[1];
}

/** Each private place may itself be a link to somewhere in the project with an ordinary name. */
async function privateByPlace(real: string, project: string, settings: Settings): Promise<string | undefined> {
  const tls = settings.temporal?.tls;
  const places = [
    ...(await readdir(project)).map((name) => [path.join(project, name), privateByName(name)]),
    [settings.file, 'the settings'],
    [typeof tls === 'object' ? tls.keyFile : undefined, 'a key of the settings'],
    [settings.dataDirectory, "a part of Reweave's data"],
  ];
  for (const [place, what] of places) {
    const target = place && what && (await realpath(place).catch(() => undefined));
    // Data that is kept in the project's own folder is known by its names.
    if (target && !isWithin(target, project) && isWithin(folded(target), folded(real))) return what;
  }
  return undefined;
}

/** Reads a file whose path is relative to `directory`. It rejects with a message that names the cause. */
export async function readProjectFile(written: string, directory: string, settings: Settings): Promise<Buffer> {
  const refuse = (why: string): never => {
    throw new ReweaveError('BAD_USER_INPUT', `Cannot read the file ${quote(written)}: ${why}.`);
  };
  const outside = `it lies outside the project, ${settings.directory}`;
  const given = path.resolve(directory, written);
  const project = await realpath(settings.directory);
  const real = await realpath(given).catch(({ code }: NodeJS.ErrnoException) => {
    if (!isWithin(settings.directory, given) && !isWithin(project, given)) refuse(outside);
    return refuse(code === 'EACCES' ? 'permission is denied' : `there is no such file. Paths start at ${directory}`);
  });
  if (!isWithin(project, real)) refuse(outside);
  const what =
    privateByName(path.relative(project, real)) ??
    privateByName(path.basename(given)) ??
    (await privateByPlace(real, project, settings));
  if (what) refuse(`it is ${what}, which no step may read`);

  // Opening a device may have effects, and opening a pipe may never end.
  const found = await stat(real);
  if (!found.isFile()) refuse(found.isDirectory() ? 'it is a folder' : 'it is not a regular file');
  if (found.nlink > 1) refuse('it is a hard link, whose other name could be anywhere. Copy it');
  if (found.size > settings.limits.fileBytes) throw fileTooLarge(`The file ${quote(written)}`, settings.limits);
  const handle = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const opened = await handle.stat();
    const isSame = opened.dev === found.dev && opened.ino === found.ino && opened.size === found.size;
    if (!isSame || (await realpath(real)) !== real) refuse('it changed while it was being opened');
    return await handle.readFile();
  } finally {
    await handle.close();
  }
}
