import { found } from '../found.ts';
import { ofRun } from '../guards/scoping.ts';
import { followText, type NodeText as NodeTextRecord, TEXT_KINDS } from '../live/node-text.ts';
import { builder } from './builder.ts';
import { enumOf } from './enums.ts';

const NodeTextKind = enumOf(
  'NodeTextKind',
  TEXT_KINDS,
  "`TEXT`: add `text` to the call's text. `DONE`: the model has finished. `WITHDRAWN`: drop the call's text, as the call failed or lost a hedge, or its answer was rejected. It may follow `DONE`.",
);

const NodeText = builder.objectRef<NodeTextRecord>('NodeText').implement({
  description: 'News of the text of one model call, which `nodeId` and `attempt` name. Several may run at once.',
  fields: (t) => ({
    kind: t.expose('kind', { type: NodeTextKind, description: 'What has happened.' }),
    nodeId: t.exposeString('nodeId', { description: "The node, or one inside it, such as an agent's turn." }),
    attempt: t.exposeInt('attempt', { description: "The call's number among that node's attempts." }),
    model: t.exposeString('model', { description: 'As `provider/model`.' }),
    text: t.exposeString('text', { description: 'With `TEXT` the next piece, with secrets masked. Otherwise empty.' }),
  }),
});

builder.subscriptionField('nodeText', (t) =>
  t.field({
    extensions: ofRun('runId'),
    type: NodeText,
    description:
      "The text that models write for a node and the nodes inside it, as it comes, starting with what calls in flight have written. If another process or the cluster drives the run, each call's text comes in one piece when the call ends.",
    args: {
      runId: t.arg.id({ required: true, description: "The run's id." }),
      nodeId: t.arg.string({ required: true, description: 'It need not have started.' }),
    },
    subscribe: async (_, { runId, nodeId }, context) => {
      const run = found(await context.loaders.run.load(runId), 'run', runId);
      // An item, a round or a turn exists only once it is reached.
      const [outermost = ''] = nodeId.split(/[[/]/);
      found(await context.loaders.node.load({ runId, id: outermost }), 'node', nodeId);
      return followText(context, run, nodeId);
    },
    resolve: (news) => news,
  }),
);
