import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { openTarget, type TargetOptions, withClient } from '../target.ts';
import { escalationLines, HOW_TO_DECIDE } from '../terminal/escalation.ts';
import { oneLine } from '../terminal/printable.ts';
import type { Line } from '../terminal/terminal.ts';

export async function inboxCommand({
  options,
  terminal,
}: Invocation<TargetOptions & { workflow?: string }>): Promise<number> {
  const target = await openTarget(options);
  const escalations = await withClient(target, (client) => client.escalations.list({ workflow: options.workflow }));
  const lines = escalations.flatMap((escalation): Line[] => {
    const { title, workflow, nodeId, runId } = escalation;
    const heading = [title && oneLine(title), workflow, nodeId, `run ${runId}`].filter(Boolean).join(' · ');
    return [{ text: heading, style: 'bold' }, ...escalationLines(escalation), ''];
  });
  terminal.result({ escalations }, lines.length > 0 ? [...lines, HOW_TO_DECIDE] : ['Nothing waits for a person.']);
  return EXIT.completed;
}
