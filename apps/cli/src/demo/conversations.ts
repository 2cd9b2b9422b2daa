// The scenarios with agents, files and messages.
import { readFile } from 'node:fs/promises';
import type { JsonObject } from '@reweave/engine';
import { shipped } from '../installation.ts';
import { readRun } from '../read-run.ts';
import type { TourContext } from './context.ts';
import { CHAT } from './inputs.ts';

/** A small refund needs nobody, and a large one is left for the visitor. */
export async function support({ run, folder }: TourContext): Promise<void> {
  await run('support', { customer: 'C-8', request: 'The bud vase in order A-2002 has a crack.', folder });
  await run('support', { customer: 'C-7', request: 'The vase in order A-2001 arrived cracked.', folder });
}

export async function research({ run, hasNotesServer }: TourContext): Promise<void> {
  if (hasNotesServer) await run('research', { question: 'Why do parcels arrive damaged?' });
}

export async function invoiceFromPdf({ runtime, catalog }: TourContext): Promise<void> {
  const invoice = { content: await readFile(shipped('examples/workflows/data/invoice.pdf')), name: 'invoice.pdf' };
  const id = await runtime.runs.start(catalog.get('invoice-pdf'), { files: { invoice }, startedBy: 'demo' });
  await runtime.runs.rested(id);
}

export async function customerChat({ runtime, run }: TourContext): Promise<void> {
  let input: JsonObject = {};
  for (const message of CHAT) {
    const { head } = await readRun(runtime.store, await run('chat', { ...input, message }));
    input = { history: (head.output as JsonObject | undefined)?.history ?? [] };
  }
}
