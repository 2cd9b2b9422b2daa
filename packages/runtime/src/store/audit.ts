import { randomUUID } from 'node:crypto';
import { type Json, refuseInput, stringifyJson } from '@reweave/engine';
import type { Store } from './store.ts';

export interface HumanAction {
  by: string;
  /** The name of the API's mutation. */
  action: string;
  /** The id of what it acted on. */
  subject: string;
  reason?: string | null;
  /** Never an input or an output, which may be large or hold a secret. */
  details?: Record<string, Json | undefined>;
}

/** To be called before the action, since the trail would refuse these only once it has been carried out. */
export function checkAttribution(by: unknown, reason: unknown): void {
  if (typeof by !== 'string' || by.trim() === '') refuseInput('Say who does this, with `by`.');
  if (typeof (reason ?? '') !== 'string') refuseInput('A reason or a note must be a text.');
}

export async function audit({ db }: Store, { details, ...action }: HumanAction): Promise<void> {
  const data = { ...action, id: randomUUID(), at: Date.now(), details: details && stringifyJson(details) };
  await db.auditEntry.create({ data, select: { id: true } });
}

/** The actions that the trail holds. It takes one step in the index for each, however many entries there are. */
export async function auditedActions({ database }: Store): Promise<string[]> {
  const rows = await database.query<{ action: string }>(`WITH RECURSIVE seen("action") AS (
      SELECT MIN("action") FROM "AuditEntry"
      UNION ALL
      SELECT (SELECT MIN("action") FROM "AuditEntry" WHERE "action" > seen."action") FROM seen WHERE "action" IS NOT NULL
    ) SELECT "action" FROM seen WHERE "action" IS NOT NULL`);
  return rows.map(({ action }) => action);
}

/** Starts and events are as many as runs, so their entries go when the runs do. Every other entry is kept for good. */
export async function pruneAuditTrail({ db }: Store, before: number): Promise<void> {
  await db.auditEntry.deleteMany({ where: { action: { in: ['startRun', 'sendEvent'] }, at: { lt: before } } });
}
