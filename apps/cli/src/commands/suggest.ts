import { listTenants, type Suggestion, suggestForProject } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { settingsOf, withExistingStore } from '../project.ts';
import { formatCost, formatCount } from '../terminal/format.ts';
import type { Line } from '../terminal/terminal.ts';

function diffLine(text: string): Line {
  if (/^(\+\+\+ b\/|--- a\/|@@)/.test(text)) return { text, style: 'dim' };
  return /^[+-]/.test(text) ? { text, style: text.startsWith('+') ? 'green' : 'red' } : text;
}

function linesOf({ workflow, summary, evidence, saving: { tries, usd }, diff }: Suggestion): Line[] {
  const money = usd > 0 ? ` and ${formatCost(usd, true)}` : '';
  return [
    { text: `${workflow}: ${summary}`, style: 'bold' },
    `${evidence} Saves about ${tries} failed ${tries === 1 ? 'try' : 'tries'}${money} a run.`,
    '',
    ...diff.trimEnd().split(/\r?\n/).map(diffLine),
    '',
  ];
}

function conclusion(suggestions: Suggestion[], write: boolean): Line[] {
  if (suggestions.length === 0) return ['No suggestions: no repair keeps helping a node as it is now written.'];
  if (!write) return [`${formatCount(suggestions.length, 'suggestion')}. Add --write to change the files.`];
  const written = suggestions.filter((suggestion) => suggestion.written);
  const files = [...new Set(written.map(({ file }) => file))].join(', ');
  return [
    { text: `Wrote ${formatCount(written.length, 'suggestion')} to ${files}.`, style: 'green' },
    ...suggestions.flatMap(({ written, summary }) =>
      written ? [] : `Left out, as it clashes with another: ${summary}`,
    ),
  ];
}

export async function suggestCommand({ args, options, terminal }: Invocation<{ write?: boolean }>): Promise<number> {
  const settings = await settingsOf(options);
  const { write = false } = options;
  const asked = { workflow: args[0], write };
  const suggestions =
    (await listTenants(settings)).length === 0
      ? await suggestForProject(undefined, settings, asked)
      : await withExistingStore(settings, options.tenant, ({ database }) =>
          suggestForProject(database, settings, asked),
        );
  terminal.result({ suggestions }, [...suggestions.flatMap(linesOf), ...conclusion(suggestions, write)]);
  return EXIT.completed;
}
