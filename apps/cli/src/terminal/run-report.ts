import {
  type Escalation,
  type Instance,
  type Mutation,
  nodeStatusOf,
  type RunRecords,
  type RunStatus,
  stringifyJson,
  type Wait,
  waitOf,
} from '@reweave/engine';
import { shown } from '@reweave/runtime';
import { cost, count, duration, table } from './format.ts';
import { oneLine } from './printable.ts';
import type { Line, Style } from './terminal.ts';

const HEADLINES: Record<RunStatus, { says: string; style: Style }> = {
  EXECUTING: { says: 'is not finished', style: 'yellow' },
  VERIFYING: { says: 'is not finished', style: 'yellow' },
  COMPENSATING: { says: 'is undoing its side effects', style: 'yellow' },
  WAITING: { says: 'is waiting', style: 'yellow' },
  PAUSED: { says: 'waits for a person', style: 'yellow' },
  COMPLETED: { says: 'completed', style: 'green' },
  FAILED: { says: 'failed', style: 'red' },
  CANCELLED: { says: 'was cancelled', style: 'red' },
};

const DEGRADED = { says: 'completed, but degraded', style: 'yellow' } as const;

/** How many entries of a list the end of a run shows. `show` prints them all. */
const BRIEF_ENTRIES = 12;

function headline({ workflow, head, nodes, warnings }: RunRecords): Line[] {
  const isDegraded = head.status === 'COMPLETED' && warnings.some(({ kind }) => kind === 'DEGRADED');
  const { says, style } = isDegraded ? DEGRADED : HEADLINES[head.status];
  const present = nodes.filter((node) => !node.removed);
  const done = present.filter((node) => ['COMPLETED', 'SKIPPED'].includes(nodeStatusOf(node)));
  const facts = [
    `run ${head.id}`,
    `${done.length} of ${count(present.length, 'node')} done`,
    head.finishedAt && duration(head.finishedAt - head.startedAt),
    head.spent.tokens && `${count(head.spent.tokens, 'token')}, ${cost(head.spent.usd, !head.unpriced)}`,
  ];
  const reason = head.failureReason ? `: ${oneLine(head.failureReason)}` : '';
  return [
    { text: `${workflow.name} ${says}${reason}`, style },
    { text: facts.filter(Boolean).join(' · '), style: 'dim' },
  ];
}

export function repairLine({ level, summary, helped }: Mutation): string {
  return `Level ${level}: ${oneLine(summary)}${helped === false ? ' (It did not help.)' : ''}`;
}

function escalationLines({ id, summary, approval, recommendations, parkedOn }: Escalation): string[] {
  return [
    oneLine(summary),
    ...(approval ? [`  The action: ${stringifyJson(shown(approval.action))}`] : []),
    ...recommendations.map(({ title }, index) => `  ${index + 1}. ${oneLine(title)}`),
    ...(parkedOn ? ['  While `reweave serve` runs, it goes on by itself once its provider or service is back.'] : []),
    `  Escalation ${id}`,
  ];
}

function whatFor(wait: Wait): string | undefined {
  if (wait.type === 'task') return 'an outside worker';
  if (wait.type !== 'event') return wait.type === 'timer' ? 'a timer' : undefined;
  const key = wait.key === undefined ? '' : ` with the key ${stringifyJson(shown(wait.key))}`;
  return `the event ${stringifyJson(shown(wait.name))}${key}`;
}

function waitLines(node: Instance): string[][] {
  const wait = node.removed ? undefined : waitOf(node);
  const what = wait && whatFor(wait);
  if (!what) return [];
  const until = wait.until === undefined ? 'with no time limit' : `until ${new Date(wait.until).toISOString()}`;
  return [[`${node.spec.id} waits for ${what}, ${until}.`]];
}

function nodeRow(node: Instance): string[] {
  const { spec, attempts } = node;
  const failure = attempts.findLast((attempt) => attempt.failure)?.failure;
  const lastFailure = failure ? `last failure ${failure.kind}: ${oneLine(failure.message)}` : '';
  return [spec.id, nodeStatusOf(node).toLowerCase(), count(attempts.length, 'attempt'), lastFailure];
}

function section(title: string, entries: string[][], limit = Number.POSITIVE_INFINITY): Line[] {
  if (entries.length === 0) return [];
  const more = entries.length > limit ? [`…and ${entries.length - limit} more, which \`reweave show\` lists.`] : [];
  const lines = [...entries.slice(0, limit).flat(), ...more];
  return ['', { text: title, style: 'bold' }, ...lines.map((line) => `  ${line}`)];
}

function outputLines({ head }: RunRecords): string[][] {
  const output = shown(head.output);
  if (output === undefined) return [];
  return [(typeof output === 'string' ? output : stringifyJson(output, 2)).split(/\r?\n/)];
}

const HOW_TO_DECIDE =
  'To decide, start `reweave serve` and open the link that it prints: the decision is in the Inbox. ' +
  'A program can call the API’s `resolveEscalation`.';

const HOW_TO_GO_ON =
  'It goes on by itself while `reweave serve` runs, or with `reweave recover` once it is due. ' +
  'To send an event, use `reweave send <name> --key <key> --data <json>`.';

/** A run for a person to read: how it stands, what was repaired, and what is wanted of them. */
export function describeRun(run: RunRecords, { full }: { full: boolean }): Line[] {
  const limit = full ? undefined : BRIEF_ENTRIES;
  const repairs = run.mutations.filter(({ type }) => type !== 'ESCALATE_HUMAN');
  const waiting = run.escalations.filter(({ status }) => status === 'OPEN');
  const nodes = full ? table(run.nodes.filter((node) => !node.removed).map(nodeRow)) : [];
  const waits = run.nodes.flatMap(waitLines);
  const letters = run.deadLetters.filter(({ recovered }) => !recovered);
  return [
    ...headline(run),
    ...section(
      'Nodes',
      nodes.map((line) => [line]),
    ),
    ...section(
      'Repairs',
      repairs.map((mutation) => [repairLine(mutation)]),
      limit,
    ),
    ...section(
      'Warnings',
      run.warnings.map(({ message }) => [oneLine(message)]),
      limit,
    ),
    ...section(
      'Dead letters',
      letters.map(({ id, message }) => [`${id}: ${oneLine(message)}`]),
      limit,
    ),
    ...section('Output', outputLines(run)),
    ...section('Waiting', waits, limit),
    ...(waits.length > 0 ? ['', HOW_TO_GO_ON] : []),
    ...section('Waiting for a person', waiting.map(escalationLines), limit),
    ...(waiting.length > 0 ? ['', HOW_TO_DECIDE] : []),
  ];
}
