import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { Annotation, END, Send, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { nothing } from './steps.mjs';

// The smallest state there is: one number.
const State = Annotation.Root({ done: Annotation({ reducer: (sum, more) => sum + more, default: () => 0 }) });
const step = () => ({ done: nothing() });

// A chain as one node that loops was tried too, and is slower.
const GRAPHS = {
  chain(graph, nodes) {
    for (const { id, needs } of nodes) graph.addNode(id, step).addEdge(needs[0] ?? START, id);
    return graph.addEdge(nodes.at(-1).id, END);
  },
  fanOut: (graph, nodes) =>
    graph
      .addNode('step', step)
      .addNode('join', step)
      .addConditionalEdges(START, () => nodes.slice(1).map(() => new Send('step', {})))
      .addEdge('step', 'join')
      .addEdge('join', END),
};

export function open({ directory, nodes, shape }) {
  setMaxListeners(0);
  const checkpointer = SqliteSaver.fromConnString(join(directory, 'checkpoints.db'));
  checkpointer.db.pragma('journal_mode = WAL');
  checkpointer.db.pragma('synchronous = NORMAL');
  const graph = GRAPHS[shape](new StateGraph(State), nodes).compile({ checkpointer });
  const options = { durability: 'sync', recursionLimit: nodes.length + 2 };
  return {
    run: () => graph.invoke({ done: 0 }, { ...options, configurable: { thread_id: randomUUID() } }),
    close: () => checkpointer.db.close(),
  };
}
