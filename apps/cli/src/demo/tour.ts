import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { breakerRef, isFinished } from '@reweave/engine';
import { sendEvent } from '@reweave/runtime';
import { readRun } from '../read-run.ts';
import type { TourContext } from './context.ts';
import { customerChat, invoiceFromPdf, research, support } from './conversations.ts';
import { deadlockUnderOpenBreakers } from './deadlock.ts';
import { CHANGES, CONVERSIONS, DELIVERIES, FEEDBACK, INVOICES, TICKETS, UNBALANCED_INVOICE } from './inputs.ts';

const RATE_LIMITED = 'gemini-3.7-flash';
const STATED_WAIT_MS = 30_000;
const TICKET_EVERY_MS = 2000;
const POLL_MS = 200;

async function rateLimit({ runtime, models, run }: TourContext): Promise<void> {
  const change = { by: 'demo', reason: 'The next call is to be a probe.' };
  await runtime.breakers.set(breakerRef('MODEL', `google/${RATE_LIMITED}`), 'HALF_OPEN', change);
  const end = models.interfere(({ model }) => {
    if (model !== RATE_LIMITED) return undefined;
    end();
    return { fault: 'rate-limit', waitMs: STATED_WAIT_MS };
  });
  await run('rate-limit', { text: FEEDBACK });
}

/** The rates arrive only after the runs that wanted them have failed, so replaying those succeeds. */
async function deadLetters({ runtime, run, folder }: TourContext): Promise<void> {
  const rates = join(folder, 'rates.json');
  await rm(rates, { force: true });
  const ids = await Promise.all(CONVERSIONS.map((conversion) => run('convert', { ...conversion, rates })));
  for (const id of ids) {
    while (!isFinished((await readRun(runtime.store, id)).head.status)) await sleep(POLL_MS);
  }
  await writeFile(rates, JSON.stringify({ EUR: 0.92, GBP: 0.79, JPY: 151.4 }));
}

/** One refund is approved at a lower amount, and one is left for the visitor. */
async function refunds({ runtime, run, folder }: TourContext): Promise<void> {
  await run('refund', { order: 'A-1042', amount: 49, folder });
  const id = await run('refund', { order: 'A-1043', amount: 120, folder });
  const [escalationId = ''] = (await readRun(runtime.store, id)).escalations.map((escalation) => escalation.id);
  const note = 'Only one of the two seats is refunded.';
  const decision = { action: 'APPROVE', with: { amount: 60 }, by: 'demo', note } as const;
  await runtime.runs.request(id, { type: 'resolve', escalationId, decision });
}

/** One contract is signed, and one goes on waiting. */
async function callbacks({ runtime, catalog, run }: TourContext): Promise<void> {
  await Promise.all(['C-76', 'C-77'].map((contract) => run('callback', { contract })));
  await sendEvent(runtime, catalog, 'signed', { key: 'C-76', data: { by: 'ana@example.com' }, by: 'demo' });
}

/** Each run needs the same repair, which then becomes a suggestion. */
async function shipments({ run }: TourContext): Promise<void> {
  for (const message of DELIVERIES) await run('shipment', { message });
}

/** A rush of tickets opens the provider's breaker. After the cooldown, the traffic's next call closes it. */
async function outage({ models, run }: TourContext): Promise<void> {
  models.break('openai', 'overload');
  await Promise.all(TICKETS.map((ticket) => run('triage', { ticket })));
  models.mend('openai');
}

async function traffic({ run }: TourContext, report: (error: unknown) => void): Promise<void> {
  for (let count = 0; ; count += 1) {
    run('triage', { ticket: TICKETS[count % TICKETS.length] as string }).catch(report);
    await sleep(TICKET_EVERY_MS);
  }
}

/** Fills the console through real runs, and then keeps up the traffic for as long as the process lives. */
export async function tour(context: TourContext, report: (error: unknown) => void): Promise<void> {
  const { run, runtime, folder } = context;
  const together = (...scenarios: Promise<unknown>[]): Promise<unknown> =>
    Promise.all(scenarios.map((scenario) => scenario.catch(report)));
  void together(
    rateLimit(context),
    deadLetters(context),
    run('package', { out: folder }),
    refunds(context),
    callbacks(context),
    support(context),
    research(context),
    invoiceFromPdf(context),
    customerChat(context),
    shipments(context),
    run('plan', { goal: 'Decide whether to offer a yearly plan' }),
    run('critique', { news: 'Reports can be scheduled' }),
    traffic(context, report),
  );
  // These call the provider that is about to fail, and would be repaired differently if it failed meanwhile.
  await together(
    run('confident-review'),
    run('digest', { changes: CHANGES }),
    run('invoice', { invoice: UNBALANCED_INVOICE }),
    run('documents', { invoices: INVOICES }),
    deadlockUnderOpenBreakers(context, runtime.settings.breaker.threshold),
  );
  await together(outage(context));
}
