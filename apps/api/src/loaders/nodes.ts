import type { ApiContext } from '../context.ts';
import type { NodeRecord } from '../records.ts';

/** Those of these nodes that exist, in order. They count against the answer's allowance. */
export async function loadNodes(
  runId: string,
  ids: string[],
  { loaders, allowance }: ApiContext,
): Promise<NodeRecord[]> {
  allowance.spendNodes(ids.length);
  return (await Promise.all(ids.map((id) => loaders.node.load({ runId, id })))).flatMap((node) => node ?? []);
}
