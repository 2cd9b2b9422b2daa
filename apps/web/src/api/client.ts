import { ApolloClient, CombinedGraphQLErrors, HttpLink, InMemoryCache, ServerError } from '@apollo/client';
import { refreshAll } from './changes.ts';
import type { TadaDocumentNode } from './graphql.ts';
import { session, UNREACHABLE } from './session.ts';

type Variables = Record<string, unknown>;

// Nothing is cached: every view follows the server, and node ids are not unique enough to normalise by.
const client = new ApolloClient({
  link: new HttpLink({ uri: '/graphql' }),
  cache: new InMemoryCache(),
  queryDeduplication: false,
  devtools: { enabled: false },
});

/** The error in words for a person, whether the server refused in GraphQL, in HTTP, or never answered. */
function explain(error: unknown): never {
  const refusal = CombinedGraphQLErrors.is(error)
    ? error.errors[0]
    : ServerError.is(error)
      ? refusalIn(error)
      : undefined;
  if (refusal?.extensions?.code === 'UNAUTHENTICATED') session.set('out');
  throw new Error(refusal?.message ?? UNREACHABLE, { cause: error });
}

function refusalIn({ response, bodyText }: ServerError): CombinedGraphQLErrors['errors'][number] | undefined {
  return response.headers.get('content-type')?.includes('json') ? JSON.parse(bodyText).errors?.[0] : undefined;
}

export async function ask<Data, V extends Variables>(
  query: TadaDocumentNode<Data, V>,
  variables: NoInfer<V>,
): Promise<Data> {
  const { data } = await client
    .query<Data, Variables>({ query: query as TadaDocumentNode<Data, Variables>, variables, fetchPolicy: 'no-cache' })
    .catch(explain);
  return data as Data;
}

/** Runs a mutation. Every view is then read again, also after a refusal, which often means that it was out of date. */
export async function change<Data, V extends Variables>(
  mutation: TadaDocumentNode<Data, V>,
  variables: NoInfer<V>,
): Promise<Data> {
  const { data } = await client
    .mutate<Data, Variables>({
      mutation: mutation as TadaDocumentNode<Data, Variables>,
      variables,
      fetchPolicy: 'no-cache',
    })
    .catch(explain)
    .finally(refreshAll);
  return data as Data;
}
