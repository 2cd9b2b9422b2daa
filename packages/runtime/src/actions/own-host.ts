import { fingerprint } from '@reweave/engine';
import { readsOf } from '../templates/reads.ts';
import { renderUrl } from '../templates/render-url.ts';
import type { Step } from './step.ts';

const SHARED = ['vars', 'secrets'];
const UP_TO_PATH = /^\s*(https?:\/\/)?(\{\{.*?\}\}|[^/?#])*/is;

/** A digest of the host of a step's request, if that comes from its run's own data and so may differ from run to run. */
export function ownHostOf({ job: { node, arguments: fromModel }, scope }: Step): string | undefined {
  const { action } = node.method;
  if (action.type !== 'http') return undefined;
  const host = action.url.includes('{%') ? action.url : UP_TO_PATH.exec(action.url)?.[0];
  const given = { ...node.method.with, ...node.with };
  const isWritten = (key = ''): boolean => !fromModel || Object.hasOwn(given, key);
  const isOwn = readsOf(host)
    .flatMap((read) =>
      read.name === 'with' && isWritten(read.key) ? readsOf(read.key ? given[read.key] : given) : [read],
    )
    .some(({ name }) => !SHARED.includes(name));
  return isOwn ? fingerprint(new URL(renderUrl(action.url, scope)).host) : undefined;
}
