import type { ObjectRef } from '@pothos/core';
import { ReweaveError } from '@reweave/engine';
import { DEFAULT_PAGE_SIZE, type ListPage, type PagedList } from '../lists/paging.ts';
import { builder } from './builder.ts';

type Ref<Shape> = ObjectRef<typeof builder.$inferSchemaTypes, Shape>;

const PageInfo = builder.objectRef<ListPage<unknown>>('PageInfo').implement({
  description: 'Where a page lies in its list.',
  fields: (t) => ({
    hasNextPage: t.exposeBoolean('hasNextPage', { description: 'Whether the list goes on after `endCursor`.' }),
    hasPreviousPage: t.exposeBoolean('hasPreviousPage', { description: 'Whether it goes on before `startCursor`.' }),
    startCursor: t.string({ nullable: true, description: 'For `before`.', resolve: ({ edges }) => edges[0]?.cursor }),
    endCursor: t.string({ nullable: true, description: 'For `after`.', resolve: ({ edges }) => edges.at(-1)?.cursor }),
  }),
});

export const pageArguments = builder.args((t) => ({
  first: t.int({ description: `How many to give, from the start. The default is ${DEFAULT_PAGE_SIZE}.` }),
  after: t.string({ description: 'Only those after this cursor.' }),
  last: t.int({ description: 'How many to give, from the end.' }),
  before: t.string({ description: 'Only those before this cursor.' }),
}));

export function connectionOf<Node>(type: Ref<Node>): Ref<PagedList<Node>> {
  // Pothos cannot work out the shape of a field whose type is generic.
  const nodeType = type as Ref<unknown>;
  const Edge = builder.objectRef<ListPage<unknown>['edges'][number]>(`${type.name}Edge`).implement({
    description: `A ${type.name} and its place in a list.`,
    fields: (t) => ({
      cursor: t.exposeString('cursor', { description: 'For `after` and `before`.' }),
      node: t.field({ type: nodeType, description: `The ${type.name}.`, resolve: ({ node }) => node }),
    }),
  });
  return builder.objectRef<PagedList<Node>>(`${type.name}Connection`).implement({
    description: `One page of a list of ${type.name}.`,
    fields: (t) => ({
      nodes: t.field({
        type: [nodeType],
        description: 'Those on this page.',
        resolve: async ({ page }) => (await page()).edges.map(({ node }) => node),
      }),
      edges: t.field({
        type: [Edge],
        description: 'The same, each with its cursor.',
        resolve: async ({ page }) => (await page()).edges,
      }),
      pageInfo: t.field({ type: PageInfo, description: 'Where this page lies.', resolve: ({ page }) => page() }),
      totalCount: t.int({
        description: 'How many there are on all pages.',
        args: {
          upTo: t.arg.int({ description: 'Count no further, which is quicker where a search finds many runs.' }),
        },
        async resolve({ count }, { upTo }) {
          if (typeof upTo !== 'number') return count();
          if (upTo < 0) throw new ReweaveError('BAD_USER_INPUT', '`upTo` cannot be negative.');
          return Math.min(upTo, await count(upTo));
        },
      }),
    }),
  });
}
