import type { Job } from '@reweave/engine';
import { readsOf } from '../templates/reads.ts';

const SHARED = ['vars', 'secrets'];
const UP_TO_PATH = /^\s*(https?:\/\/)?(\{\{.*?\}\}|[^/?#])*/is;

/** Whether the host of a job's request comes from its run's own data, and so may differ from run to run. */
export function hasOwnHost({ node }: Job): boolean {
  const { action } = node.method;
  if (action.type !== 'http') return false;
  const host = action.url.includes('{%') ? action.url : UP_TO_PATH.exec(action.url)?.[0];
  const given = { ...node.method.with, ...node.with };
  return readsOf(host)
    .flatMap((read) => (read.name === 'with' ? readsOf(read.key ? given[read.key] : given) : [read]))
    .some(({ name }) => !SHARED.includes(name));
}
