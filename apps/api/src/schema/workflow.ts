import { relative, sep } from 'node:path';
import type { Workflow as Definition } from '@reweave/engine';
import { graphNodeView, writtenGraph } from '@reweave/runtime';
import { SCOPED } from '../guards/scoping.ts';
import { workflowsWithRuns } from '../search/find-runs.ts';
import { builder } from './builder.ts';
import { GraphNode } from './graph.ts';

const FILE = "Its path from the project's directory.";

const Workflow = builder.objectRef<Definition & { file: string }>('Workflow').implement({
  description: "One of the project's workflows, as its file is now. A run keeps the definition that it started with.",
  fields: (t) => ({
    name: t.exposeString('name', { description: 'What `startRun` knows it by.' }),
    description: t.exposeString('description', { nullable: true, description: 'What its author says of it.' }),
    file: t.exposeString('file', { description: FILE }),
    inputSchema: t.expose('input', { type: 'JSON', nullable: true, description: 'The JSON Schema of its input.' }),
    graph: t.field({
      type: [GraphNode],
      description: 'Its nodes, as written.',
      args: {
        inner: t.arg.boolean({ description: 'Also those inside them and in the files that they run, at any depth.' }),
      },
      resolve: (workflow, { inner }, { allowance }) =>
        Array.from(inner ? writtenGraph(workflow) : workflow.nodes.map(graphNodeView), (node) => {
          allowance.spendNodes(1);
          return node;
        }),
    }),
    uses: t.stringList({
      description: 'The other workflows that its nodes run, at any depth.',
      resolve: ({ files = {} }) => Object.keys(files),
    }),
  }),
});

const WorkflowError = builder
  .objectRef<{ name: string; file: string; message: string; lastValidInUse: boolean }>('WorkflowError')
  .implement({
    description: 'A workflow file that does not load.',
    fields: (t) => ({
      file: t.exposeString('file', { description: FILE }),
      name: t.exposeString('name', { description: "The workflow's name, or the file's if it has never loaded." }),
      lastValidInUse: t.exposeBoolean('lastValidInUse', {
        description: 'An earlier version loaded, and can be started.',
      }),
      message: t.exposeString('message', { description: 'The cause, and where it is.' }),
    }),
  });

builder.queryFields((t) => ({
  workflows: t.field({
    extensions: SCOPED,
    type: [Workflow],
    description: 'The workflows that can be started. Every tenant has the same.',
    args: { name: t.arg.string({ description: 'Only the one with this name.' }) },
    resolve: (_, { name }, { catalog, settings }) =>
      catalog
        .list()
        .filter((entry) => entry.name === (name ?? entry.name))
        .flatMap(({ file, workflow }) => (workflow ? { ...workflow, file: relative(settings.directory, file) } : [])),
  }),
  workflowNames: t.stringList({
    extensions: SCOPED,
    description: 'The names in `workflows`, and those of removed workflows that still have runs, in order.',
    resolve: async (_, __, { catalog, runtime, scope }) => {
      const present = catalog.list().flatMap(({ workflow }) => workflow?.name ?? []);
      return [...new Set([...present, ...(await workflowsWithRuns(runtime.store))])]
        .filter((name) => scope.has(name))
        .sort();
    },
  }),
  workflowErrors: t.field({
    extensions: SCOPED,
    type: [WorkflowError],
    description: 'The files in `workflows/` that do not load.',
    resolve: (_, __, { catalog, settings: { directory } }) =>
      catalog.list().flatMap(({ name, file, workflow, error }) => {
        if (!error) return [];
        const message = error.replaceAll(directory + sep, '');
        return { name, file: relative(directory, file), message, lastValidInUse: workflow !== undefined };
      }),
  }),
}));
