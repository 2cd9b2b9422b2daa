import { type FormattedExecutionResult, print } from 'graphql';
import { parseJson, stringifyJson } from '../lib/json.ts';
import { refreshAll } from './changes.ts';
import type { TadaDocumentNode } from './graphql.ts';
import { session, UNREACHABLE } from './session.ts';

/** Runs a query. An error's message is fit to show. */
export async function runQuery<Data, V>(document: TadaDocumentNode<Data, V>, variables: NoInfer<V>): Promise<Data> {
  const body = stringifyJson({ query: print(document), variables });
  const { data, errors }: FormattedExecutionResult<Data> = await fetch('/graphql', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  })
    .then(async (response) => parseJson<FormattedExecutionResult<Data>>(await response.text()))
    .catch(() => ({}));
  const [error] = errors ?? [];
  if (error?.extensions?.code === 'UNAUTHENTICATED') session.set('out');
  if (error || !data) throw new Error(error?.message ?? UNREACHABLE);
  return data;
}

/** Runs a mutation. Every view is then read again, also after a refusal, which often means that it was out of date. */
export function runMutation<Data, V>(mutation: TadaDocumentNode<Data, V>, variables: NoInfer<V>): Promise<Data> {
  return runQuery(mutation, variables).finally(refreshAll);
}
