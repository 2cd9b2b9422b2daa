import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { Annotation, END, Send, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { nothing } from './steps.mjs';

// The smallest state there is: one number.
const State = Annotation.Root({ done: Annotation({ reducer: (sum, more) => sum + more, default: () => 0 }) });
// What `each` takes and gives: a list, and a result for each of its items.
const Lists = Annotation.Root({
  list: Annotation(),
  results: Annotation({ reducer: (all, more) => all.concat(more), default: () => [] }),
});
const step = () => ({ done: nothing() });

const GRAPHS = {
  chain(nodes) {
    const graph = new StateGraph(State);
    for (const { id, needs } of nodes) graph.addNode(id, step).addEdge(needs[0] ?? START, id);
    return graph.addEdge(nodes.at(-1).id, END);
  },
  // A chain as one node that loops. A checkpoint names every node that has run, so on a long chain this is the faster.
  loop: (nodes) =>
    new StateGraph(State)
      .addNode('step', step)
      .addEdge(START, 'step')
      .addConditionalEdges('step', ({ done }) => (done < nodes.length ? 'step' : END)),
  each: () =>
    new StateGraph(Lists)
      .addNode('one', () => ({ results: [nothing()] }))
      .addConditionalEdges(START, ({ list }) => list.map((item) => new Send('one', { item })))
      .addEdge('one', END),
  fanOut: (nodes) =>
    new StateGraph(State)
      .addNode('step', step)
      .addNode('join', step)
      .addConditionalEdges(START, () => nodes.slice(1).map(() => new Send('step', {})))
      .addEdge('step', 'join')
      .addEdge('join', END),
};

export function open({ directory, nodes, shape, graphForm = shape, input = { done: 0 } }) {
  setMaxListeners(0);
  const checkpointer = SqliteSaver.fromConnString(join(directory, 'checkpoints.db'));
  checkpointer.db.pragma('journal_mode = WAL');
  checkpointer.db.pragma('synchronous = NORMAL');
  const graph = GRAPHS[graphForm](nodes).compile({ checkpointer });
  const options = { durability: 'sync', recursionLimit: nodes.length + 2 };
  return {
    run: () => graph.invoke(input, { ...options, configurable: { thread_id: randomUUID() } }),
    close: () => checkpointer.db.close(),
  };
}
