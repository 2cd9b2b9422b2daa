import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const pathOf = ({ input, runId }) => join(input.folder ?? tmpdir(), `refund-${runId}.json`);

export async function file(context) {
  const { amount } = context.with;
  if (typeof amount !== 'number' || amount <= 0) throw new Error('The amount must be a number above 0.');
  await writeFile(pathOf(context), JSON.stringify(context.with));
  return { filed: pathOf(context), amount };
}

export async function withdraw(context) {
  await rm(pathOf(context), { force: true });
}
