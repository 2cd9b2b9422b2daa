import { count, filledText } from '../files/fields.ts';
import { fields, list, optional } from '../files/structure.ts';
import { llmShape } from './action-file.ts';

export const DEFAULT_MAX_TURNS = 20;

/** The `llm` of a node or a skill. A check, an undo or a merge is one call, and takes no tools. */
export const agentLlm = fields({
  ...llmShape,
  tools: optional(list(filledText), 'What the model may call: skills, and MCP tools as server/tool or server/*.'),
  maxTurns: optional(count, `With tools: the most model calls. Default: ${DEFAULT_MAX_TURNS}.`),
});
