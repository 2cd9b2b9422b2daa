import { type Suggestion as Found, SUGGESTION_KINDS, suggestChanges } from '@reweave/runtime';
import { SCOPED } from '../guards/scoping.ts';
import { builder } from './builder.ts';
import { enumOf } from './enums.ts';

const SuggestionKind = enumOf(
  'SuggestionKind',
  SUGGESTION_KINDS,
  'What it writes in: a remembered patch, a model at the front, an edge, a specialist, an earlier split, or a complaint in the prompt.',
);

const Saving = builder.objectRef<Found['saving']>('Saving').implement({
  description: 'What a run spent on the failure, as a mean over the runs that the node ran in.',
  fields: (t) => ({
    tries: t.exposeFloat('tries', { description: 'Tries that failed.' }),
    usd: t.exposeFloat('usd', { description: 'What their model calls cost. A model with no price adds nothing.' }),
  }),
});

const Suggestion = builder.objectRef<Found>('Suggestion').implement({
  description: "A change of a workflow's file that would spare its runs a repair that keeps helping.",
  fields: (t) => ({
    workflow: t.exposeString('workflow', { description: 'The workflow whose file it changes.' }),
    file: t.exposeString('file', { description: "That file's path from the project's directory." }),
    nodeId: t.exposeString('nodeId', { description: 'The node as written there, such as `review/draft`.' }),
    kind: t.expose('kind', { type: SuggestionKind, description: 'The kind of change.' }),
    summary: t.exposeString('summary', { description: 'The change, in a sentence.' }),
    evidence: t.exposeString('evidence', { description: 'How often the repair was needed, in a sentence.' }),
    runIds: t.exposeIDList('runIds', { description: 'The runs that it helped in, newest first.' }),
    saving: t.expose('saving', { type: Saving, description: 'What each run is expected to save.' }),
    diff: t.exposeString('diff', { description: 'A unified diff of this change alone.' }),
  }),
});

builder.queryField('suggestions', (t) =>
  t.field({
    extensions: SCOPED,
    type: [Suggestion],
    description: 'What `reweave suggest` prints. The server never writes a workflow file.',
    args: { workflow: t.arg.string({ description: 'Only for this workflow and those that it runs.' }) },
    resolve: (_, args, { catalog, runtime, settings }) => {
      const files = catalog
        .list()
        .flatMap(({ file, workflow, error }) => (workflow && !error ? { file, workflow } : []));
      return suggestChanges(runtime.store.database, settings, files, { workflow: args.workflow ?? undefined });
    },
  }),
);
