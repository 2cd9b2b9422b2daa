import { type RerunPreview as Preview, previewRerun, rerun } from '@reweave/runtime';
import { found } from '../found.ts';
import { ofRun } from '../guards/scoping.ts';
import { builder } from './builder.ts';
import { Run } from './refs.ts';

const RerunPreview = builder.objectRef<Preview>('RerunPreview').implement({
  description: "What a rerun would do with each of the workflow's own nodes.",
  fields: (t) => ({
    reusedNodeIds: t.exposeStringList('reused', { description: 'The nodes whose results would stand.' }),
    rerunNodeIds: t.exposeStringList('rerun', { description: 'The nodes that would run.' }),
    awaitingNodeIds: t.exposeStringList('awaitsApproval', {
      description: 'The nodes whose side effects stand. They run again only if a person approves.',
    }),
    warnings: t.exposeStringList('warnings', {
      description: 'The side effects that it would repeat without asking anyone, in sentences.',
    }),
    unknownOutcomeNodeIds: t.exposeStringList('unknownOutcomes', {
      description: 'The steps that would run again although they may already have had their side effect.',
    }),
    definitionChanged: t.exposeBoolean('definitionChanged', { description: 'The workflow has been edited since.' }),
  }),
});

const args = builder.args((t) => ({
  runId: t.id({ required: true, description: 'A run that has ended, in any way.' }),
  from: t.string({ required: true, description: 'A node of the current file, or one item or round of it.' }),
}));

builder.queryField('rerunPreview', (t) =>
  t.field({
    extensions: ofRun('runId'),
    type: RerunPreview,
    description: 'What `rerun` would do. It changes nothing.',
    args,
    resolve: (_, request, { runtime }) => previewRerun(runtime, request),
  }),
);

builder.mutationField('rerun', (t) =>
  t.field({
    extensions: ofRun('runId'),
    type: Run,
    description:
      'Starts a new run on the current file, which reuses what lies upstream of a node. The old run is not undone.',
    args,
    resolve: async (_, request, { runtime, viewer, loaders }) => {
      const id = await rerun(runtime, { ...request, by: viewer.name });
      return found(await loaders.run.load(id), 'run', id);
    },
  }),
);
