import { ReweaveError } from '@reweave/engine';
import { type CaseResult, runTests, writeCase } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import { interruptible } from '../interruption.ts';
import type { Invocation } from '../invocation.ts';
import { settingsOf, withExistingStore } from '../project.ts';
import { readRun } from '../read-run.ts';
import { diffLines } from '../terminal/diff-lines.ts';
import { formatCount } from '../terminal/format.ts';
import { oneLine } from '../terminal/printable.ts';
import type { Line } from '../terminal/terminal.ts';

type TestInvocation = Invocation<{ from?: string }>;

function caseLines({ file, name, passed, problems }: CaseResult, place: number, all: CaseResult[]): Line[] {
  return [
    ...(all[place - 1]?.file === file ? [] : [{ text: file, style: 'bold' } as const]),
    { text: `  ${passed ? 'pass' : 'FAIL'}  ${oneLine(name)}`, style: passed ? 'green' : 'red' },
    ...problems.flatMap(({ message, diff }) => [
      `        ${oneLine(message)}${diff.length > 0 ? ' (- expected, + actual)' : ''}`,
      ...diffLines(diff, '        '),
    ]),
  ];
}

async function fromRun(runId: string, { args, options, terminal }: TestInvocation): Promise<number> {
  if (args.length > 1) throw new ReweaveError('BAD_USER_INPUT', 'With --from, name one file at most.');
  const settings = await settingsOf(options);
  const run = await withExistingStore(settings, options.tenant, (store) => readRun(store, runId));
  const written = await writeCase(run, settings, args[0]);
  terminal.result(written, [
    `Added the case "${oneLine(written.name)}" to ${written.file}.`,
    'It holds the data of that run, so read it before you share it.',
  ]);
  return EXIT.completed;
}

export async function testCommand(invocation: TestInvocation): Promise<number> {
  const { args, options, terminal } = invocation;
  if (options.from !== undefined) return fromRun(options.from, invocation);
  const settings = await settingsOf(options);
  const { log, signal } = interruptible(terminal, settings);
  const report = await runTests(args, { settings, log, signal });
  const { passed, failed, cases } = report;
  const total = `${passed} of ${formatCount(cases.length, 'case')} passed.`;
  terminal.result(report, [...cases.flatMap(caseLines), '', { text: total, style: failed > 0 ? 'red' : 'green' }]);
  if (signal.aborted) return signal.reason;
  return failed > 0 ? EXIT.failed : EXIT.completed;
}
