import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const pathOf = ({ input, runId }) => join(input.folder ?? tmpdir(), `refund-${runId}.json`);

export async function file(context) {
  await writeFile(pathOf(context), JSON.stringify(context.with));
  return { filed: pathOf(context) };
}

export async function withdraw(context) {
  await rm(pathOf(context), { force: true });
}
