import { setImmediate as nextTurn } from 'node:timers/promises';
import { fingerprint } from '@reweave/engine';
import type { Logger } from 'pino';
import { outsideRow } from '../dead-letters/entries.ts';
import { type Loop, startLoop } from '../loop.ts';
import { addEpisode, episodesOf, latestObservations, observedSubjects, removeEpisode } from '../store/drift.ts';
import type { Row, Store } from '../store/index.ts';
import { type AttemptSample, hasEnded, RECENT, type Sign, signsOfDrift } from './signs.ts';

const WINDOW = 1000;
const CHECK_MS = 5000;
/** An observation is stored a little after its time. */
const LATENESS_MS = 10_000;

function sampleOf({ scores, confidence, inputHash, outputHash }: Row.Observation): AttemptSample {
  return {
    scores: scores ? JSON.parse(scores) : undefined,
    confidence: confidence ?? undefined,
    inputHash,
    outputHash,
  };
}

async function openEpisode(store: Store, subject: string, drift: Sign, runIds: string[]): Promise<void> {
  const { sign, message, baseline = null } = drift;
  const letter = outsideRow({
    category: 'SEMANTIC_DRIFT',
    mode: 'SEMANTIC_DEGRADATION',
    message: `\`${subject}\` ${message}`,
    fingerprint: fingerprint(subject, sign),
    context: { subject, sign, baseline, runIds },
  });
  const opened = await addEpisode(store.database, { subject, sign: keyOf(sign), baseline }, letter);
  if (opened) store.changes.publish({ topic: 'deadLetter', id: letter.id });
}

/** A score's name is a stranger's text, and as JSON it holds nothing that a database refuses. */
function keyOf(sign: string): string {
  return JSON.stringify(sign);
}

async function checkSubject(store: Store, subject: string): Promise<void> {
  const { database } = store;
  const rows = await latestObservations(database, subject, WINDOW);
  const samples = rows.map(sampleOf);
  const signs = signsOfDrift(samples);
  const episodes = await episodesOf(database, subject);
  for (const { sign, baseline } of episodes) {
    if (signs.some((found) => keyOf(found.sign) === sign) || !hasEnded(samples, JSON.parse(sign), baseline)) continue;
    await removeEpisode(database, subject, sign);
  }
  const runIds = [...new Set(rows.slice(-RECENT).map(({ runId }) => runId))];
  for (const found of signs) {
    if (!episodes.some(({ sign }) => sign === keyOf(found.sign))) await openEpisode(store, subject, found, runIds);
  }
}

/** Looks at each subject that has had an output since that time. */
export async function checkDrift(store: Store, since: number): Promise<void> {
  for (const subject of await observedSubjects(store.database, since)) {
    await checkSubject(store, subject);
    await nextTurn();
  }
}

export function startDriftWatch(store: Store, log: Logger): Loop {
  let since = 0;
  return startLoop('Watching for drift', log, async () => {
    const now = Date.now();
    await checkDrift(store, since);
    since = now - LATENESS_MS;
    return CHECK_MS;
  });
}
