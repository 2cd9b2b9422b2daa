import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { openTarget, type TargetOptions, withClient } from '../target.ts';
import { formatCount } from '../terminal/format.ts';

const DISMISS =
  'mutation($ids: [ID!]!, $reason: String!) { dismissed: dismissDeadLetters(ids: $ids, reason: $reason) }';

export async function dismissCommand({
  args,
  options,
  terminal,
}: Invocation<TargetOptions & { reason: string }>): Promise<number> {
  const variables = { ids: args, reason: options.reason };
  const target = await openTarget(options);
  const { dismissed } = await withClient(target, (client) => client.graphql<{ dismissed: number }>(DISMISS, variables));
  terminal.result({ dismissed }, [`Dismissed ${formatCount(dismissed, 'dead letter')}.`]);
  return EXIT.completed;
}
