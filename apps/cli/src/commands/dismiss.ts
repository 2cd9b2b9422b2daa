import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { type TargetOptions, withClient } from '../target.ts';
import { count } from '../terminal/format.ts';

const DISMISS =
  'mutation($ids: [ID!]!, $reason: String!) { dismissed: dismissDeadLetters(ids: $ids, reason: $reason) }';

export async function dismiss({
  args,
  options,
  terminal,
}: Invocation<TargetOptions & { reason: string }>): Promise<number> {
  const variables = { ids: args, reason: options.reason };
  const { dismissed } = await withClient(options, (client) =>
    client.graphql<{ dismissed: number }>(DISMISS, variables),
  );
  terminal.result({ dismissed }, [`Dismissed ${count(dismissed, 'dead letter')}.`]);
  return EXIT.completed;
}
