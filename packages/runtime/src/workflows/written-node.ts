import { definitionIdOf, innerNodesOf, type NodeSpec, type Workflow } from '@reweave/engine';

/** What the author wrote for an instance, inside any loops, inner graphs and other files. */
export function writtenNodeOf(workflow: Workflow, instanceId: string): NodeSpec | undefined {
  let node: NodeSpec | undefined;
  let graph: NodeSpec[] | undefined = workflow.nodes;
  for (const name of definitionIdOf(instanceId).split('/')) {
    node = graph?.find(({ id }) => id === name);
    while (node?.method.action.type === 'each' || node?.method.action.type === 'repeat') node = node.inner?.[0];
    graph = node && innerNodesOf(workflow, node);
  }
  return node;
}
