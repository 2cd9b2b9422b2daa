import type { RunLimit } from '@reweave/engine';
import { countAhead, holdersAhead } from '@reweave/runtime';
import { builder } from './builder.ts';
import { Run } from './refs.ts';

const MOST_HOLDERS = 20;

const Place = builder.objectRef<RunLimit & { runId: string }>('PlaceInLine').implement({
  description: "Where a run stands in the line for its workflow's `limit`.",
  fields: (t) => ({
    runs: t.exposeInt('runs', { description: 'How many may be unfinished at a time.' }),
    key: t.exposeString('key', { nullable: true, description: 'What its line goes by. Null if all runs share one.' }),
    ahead: t.int({
      description: 'The unfinished runs that came before it.',
      resolve: ({ runId }, _, { runtime }) => countAhead(runtime.store.database, runId),
    }),
    heldBy: t.idList({
      description: `The runs that have the places now, oldest first. Of more than ${MOST_HOLDERS} it gives ${MOST_HOLDERS}.`,
      resolve: async ({ runId }, _, { runtime }) =>
        (await holdersAhead(runtime.store.database, runId)).slice(0, MOST_HOLDERS),
    }),
  }),
});

builder.objectField(Run, 'placeInLine', (t) =>
  t.field({
    type: Place,
    nullable: true,
    description: 'Null unless it `awaitsTurn`.',
    resolve: ({ id, head: { awaitsTurn, limit } }) => (awaitsTurn && limit ? { ...limit, runId: id } : null),
  }),
);
