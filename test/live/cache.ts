// biome-ignore-all lint/suspicious/noUndeclaredEnvVars: Turborepo does not run the live tests.
import { execFile } from 'node:child_process';
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';

export const CACHE =
  process.env.REWEAVE_LIVE_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'reweave-live');

const PACKAGES = { ollama: 'ollama', 'llama-server': 'llama.cpp' };
const MODEL_FILES = [
  'config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'model.safetensors',
];

export const run = promisify(execFile);

/** The program from the PATH, or else conda-forge's build of it for a processor. */
export async function programAt(name: keyof typeof PACKAGES): Promise<string> {
  // Each package has its own folder: Ollama crashes if it finds llama.cpp's build of the library that they share.
  const prefix = join(CACHE, 'programs', PACKAGES[name]);
  const folders = [...(process.env.PATH ?? '').split(delimiter), join(prefix, 'bin')];
  const found = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (found) return found;
  await run('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', `${PACKAGES[name]}=*=cpu*`]).catch(
    (cause) => {
      throw new Error(`${name} is not on the PATH, and micromamba could not install it.`, { cause });
    },
  );
  return join(prefix, 'bin', name);
}

/** The folder that holds a model from Hugging Face, which is downloaded once. */
export async function weightsOf(repository: string): Promise<string> {
  const folder = join(CACHE, 'weights', repository);
  await mkdir(folder, { recursive: true });
  for (const name of MODEL_FILES) {
    const path = join(folder, name);
    if (existsSync(path)) continue;
    const url = `${process.env.HF_ENDPOINT ?? 'https://huggingface.co'}/${repository}/resolve/main/${name}`;
    const response = await fetch(url);
    if (!response.ok || !response.body) throw new Error(`${url} could not be downloaded: HTTP ${response.status}.`);
    await pipeline(response.body, createWriteStream(`${path}.part`));
    await rename(`${path}.part`, path);
  }
  return folder;
}
