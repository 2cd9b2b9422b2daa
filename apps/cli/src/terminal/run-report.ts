import { type Mutation, type RunRecords, type RunStatus, stringifyJson } from '@reweave/engine';
import { type RunNodeView, type RunView, runView, shown, type WaitView } from '@reweave/runtime';
import type { Client } from '../client/client.ts';
import { listQuery, readPages } from '../client/queries.ts';
import { selectAll } from '../client/selections.ts';
import { conversationsOf } from './conversation.ts';
import { escalationLines, HOW_TO_DECIDE } from './escalation.ts';
import { formatCost, formatCount, formatDuration, table } from './format.ts';
import { oneLine } from './printable.ts';
import type { Line, Style, Terminal } from './terminal.ts';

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
const IN_LINE = { says: 'waits for its turn', style: 'yellow' } as const;

/** How many entries of a list the end of a run shows. `show` prints them all. */
const BRIEF_ENTRIES = 12;
const LETTERS_PAGE = 200;

interface LetterSummary {
  id: string;
  message: string;
}

interface Detail {
  full: boolean;
}

function headline(run: RunView): Line[] {
  const { status, nodes, startedAt, finishedAt, tokens } = run;
  const isDegraded = status === 'COMPLETED' && run.warnings.some(({ kind }) => kind === 'DEGRADED');
  const { says, style } = isDegraded ? DEGRADED : status === 'WAITING' && run.awaitsTurn ? IN_LINE : HEADLINES[status];
  const done = nodes.filter((node) => ['COMPLETED', 'SKIPPED'].includes(node.status));
  const facts = [
    `run ${run.id}`,
    `${done.length} of ${formatCount(nodes.length, 'node')} done`,
    finishedAt && formatDuration(Date.parse(finishedAt) - Date.parse(startedAt)),
    tokens && `${formatCount(tokens, 'token')}, ${formatCost(run.costUsd, run.costKnown)}`,
  ];
  const reason = run.failureReason ? `: ${oneLine(run.failureReason)}` : '';
  return [
    { text: `${run.workflow} ${says}${reason}`, style },
    { text: facts.filter(Boolean).join(' · '), style: 'dim' },
  ];
}

export function repairLine({ level, summary, helped }: Mutation | RunView['mutations'][number]): string {
  return `Level ${level}: ${oneLine(summary)}${helped === false ? ' (It did not help.)' : ''}`;
}

function whatFor({ kind, event, key }: WaitView): string | undefined {
  if (kind === 'WORKER') return 'an outside worker';
  if (kind === 'EVENT')
    return `the event ${stringifyJson(event)}${key === null ? '' : ` with the key ${stringifyJson(key)}`}`;
  return kind === 'TIME' || kind === 'RETRY' ? 'a timer' : undefined;
}

function waitLines({ id, waitsFor }: RunNodeView): string[][] {
  const what = waitsFor && whatFor(waitsFor);
  if (!what) return [];
  return [[`${id} waits for ${what}, ${waitsFor.until ? `until ${waitsFor.until}` : 'with no time limit'}.`]];
}

function nodeRow({ id, status, attempts }: RunNodeView): string[] {
  const failure = attempts.findLast((attempt) => attempt.failure)?.failure;
  const lastFailure = failure ? `last failure ${failure.kind}: ${oneLine(failure.message)}` : '';
  return [id, status.toLowerCase(), formatCount(attempts.length, 'attempt'), lastFailure];
}

function section(title: string, entries: string[][], limit = Number.POSITIVE_INFINITY): Line[] {
  if (entries.length === 0) return [];
  const more = entries.length > limit ? [`…and ${entries.length - limit} more, which \`reweave show\` lists.`] : [];
  const lines = [...entries.slice(0, limit).flat(), ...more];
  return ['', { text: title, style: 'bold' }, ...lines.map((line) => `  ${line}`)];
}

function outputLines({ status, output }: RunView): string[][] {
  if (output === null && status !== 'COMPLETED') return [];
  return [(typeof output === 'string' ? output : stringifyJson(output, 2)).split(/\r?\n/)];
}

const HOW_TURNS_COME =
  'Earlier runs fill its workflow’s `limit`. Once they have ended, it goes on by itself while `reweave serve` runs, ' +
  'or with `reweave recover`.';

const HOW_TO_GO_ON =
  'It goes on by itself while `reweave serve` runs, or with `reweave recover` once it is due. ' +
  'To send an event, use `reweave send <name> --key <key> --data <json>`.';

/** A run for a person to read: its status, what was repaired, and what is wanted of them. */
function describeView(run: RunView, letters: LetterSummary[], { full }: Detail): Line[] {
  const limit = full ? undefined : BRIEF_ENTRIES;
  const repairs = run.mutations.filter(({ type }) => type !== 'ESCALATE_HUMAN');
  const waiting = run.escalations.filter(({ status }) => status === 'OPEN');
  const nodes = full ? table(run.nodes.map(nodeRow)) : [];
  const waits = run.nodes.flatMap(waitLines);
  return [
    ...headline(run),
    ...(run.awaitsTurn ? ['', HOW_TURNS_COME] : []),
    ...section(
      'Nodes',
      nodes.map((line) => [line]),
    ),
    ...(full ? [...conversationsOf(run)] : []).flatMap(([id, turns]) => section(`Conversation of ${id}`, turns)),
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

export function describeRun(run: RunRecords, detail: Detail): Line[] {
  const letters = run.deadLetters.filter(({ recovered }) => !recovered);
  return describeView(shown(runView(run)), shown(letters), detail);
}

export function printRun(terminal: Terminal, run: RunRecords, detail: Detail): void {
  terminal.result(shown(runView(run)), terminal.json ? [] : describeRun(run, detail));
}

export async function printRemoteRun(terminal: Terminal, client: Client, run: RunView, detail: Detail): Promise<void> {
  const query = listQuery('deadLetters', 'DeadLetterFilter', selectAll('id', 'message'));
  const filter = { runId: run.id, recovered: false };
  const letters = terminal.json
    ? []
    : await readPages<LetterSummary>(client.graphql, query, filter, { largestPage: LETTERS_PAGE });
  terminal.result(run, describeView(run, letters.toReversed(), detail));
}
