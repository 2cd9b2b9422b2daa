// What earlier runs show of a node's repairs.

/** What a repair is known by from run to run. */
export interface Trial {
  /** The node, and how it is written. An edit makes it another subject. */
  subject: string;
  /** The fingerprint of the failure with which the trouble began. */
  failure: string;
  /** Its key, or for a retry its strategy and what it ran on, as in `FEEDBACK@model:openai/gpt`. */
  repair: string;
}

/** How one repair fared in one run, over all of the node's items and rounds. With no `helped`, it has not been judged. */
export interface TrialResult extends Omit<Trial, 'subject'> {
  runId: string;
  helped?: boolean;
}

/** The repairs of one failure of one node, by how they have lately fared. It exists only where one is `useless`. */
export interface Lesson extends Omit<Trial, 'repair'> {
  useless: string[];
  helpful: string[];
  /** They have not helped, but have been tried too seldom or too long ago to be passed over. */
  doubtful: string[];
}

/** A repair is useless once it has failed in each of this many runs, the last that tried it. */
export const FAILED_RUNS = 5;
/** A useless repair is tried again in every tenth run that meets the failure. */
export const RETRY_EVERY = 10;

/** Marks a repair that was made without those that usually come before it and stay in place. */
export const EARLY = 'early:';

/** A retry that helped shows that the model or skill which it ran on was worth moving to. */
function creditedBy(repair: string): string[] {
  if (repair.startsWith(EARLY)) return [repair.slice(EARLY.length)];
  return /^[A-Z_]+@(.+)/s.exec(repair)?.slice(1) ?? [];
}

function lessonOf(results: TrialResult[]): Pick<Lesson, 'useless' | 'helpful' | 'doubtful'> {
  const ages = new Map([...new Set(results.map(({ runId }) => runId))].map((runId, age) => [runId, age]));
  const byRepair = new Map<string, Map<string, boolean | undefined>>();
  for (const { runId, repair, helped } of results) {
    for (const id of helped ? [repair, ...creditedBy(repair)] : [repair]) {
      const runs = byRepair.get(id) ?? new Map<string, boolean | undefined>();
      byRepair.set(id, runs.set(runId, runs.get(runId) || helped));
    }
  }
  const lesson = { useless: [] as string[], helpful: [] as string[], doubtful: [] as string[] };
  for (const [repair, runs] of byRepair) {
    const latest = [...runs.values()].filter((helped) => helped !== undefined).slice(0, FAILED_RUNS);
    const [lastRunId = ''] = runs.keys();
    const isDue = (ages.get(lastRunId) ?? 0) >= RETRY_EVERY - 1;
    if (latest.includes(true)) lesson.helpful.push(repair);
    else lesson[latest.length === FAILED_RUNS && !isDue ? 'useless' : 'doubtful'].push(repair);
  }
  return lesson;
}

/** `results` are those of one subject, newest run first. */
export function lessonsFrom(subject: string, results: TrialResult[]): Lesson[] {
  return [...new Set(results.map(({ failure }) => failure))]
    .map((failure) => ({ subject, failure, ...lessonOf(results.filter((result) => result.failure === failure)) }))
    .filter(({ useless, helpful }) => useless.length > 0 && helpful.length > 0);
}
