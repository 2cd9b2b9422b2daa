import { graphql, type ResultOf } from '../../api/graphql.ts';
import { label } from '../../words/labels.ts';

export const DefinitionFragment = graphql(`
  fragment Definition on GraphNode { id needs action skill models role helperOf dropped }
`);

export type Definition = ResultOf<typeof DefinitionFragment>;

const ACTIONS: Record<string, string> = {
  llm: 'Model call',
  run: 'Command',
  http: 'HTTP request',
  call: 'Function',
  worker: 'Worker task',
  join: 'Joins the parts',
  joint: 'Joint model call',
  pick: 'Share of a joint answer',
};

/** How a node does its job, in a few words. `called` is the model that it really called, if it has called one. */
export function methodOf({ action, skill, models, dropped }: Definition, called?: string | null): string {
  if (dropped) return 'Dropped';
  if (skill) return `Skill ${skill}`;
  return (action === 'llm' && (called ?? models[0])) || (ACTIONS[action] ?? label(action));
}
