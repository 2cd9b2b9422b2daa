import type { GraphQLSchema } from 'graphql';
import type { Demo } from '../context.ts';
import { meterValues } from '../guards/allowance.ts';
import { guardRootFields } from '../guards/root-fields.ts';
import { builder } from './builder.ts';
import { withDemo } from './demo.ts';
import './access.ts';
import './audit.ts';
import './breaker.ts';
import './conversation.ts';
import './dead-letter.ts';
import './decision.ts';
import './diagnose.ts';
import './escalation.ts';
import './graph-mutation.ts';
import './incident.ts';
import './provider.ts';
import './remembered-fix.ts';
import './replay.ts';
import './run.ts';
import './run-actions.ts';
import './run-event.ts';
import './run-lists.ts';
import './run-node.ts';
import './run-outline.ts';
import './run-queries.ts';
import './send-event.ts';
import './statistics.ts';
import './task.ts';
import './warning.ts';
import './workflow.ts';

export function createSchema(demo?: Demo): GraphQLSchema {
  const promised = builder.toSchema();
  const schema = demo ? withDemo(promised, demo) : promised;
  guardRootFields(schema);
  meterValues(schema);
  return schema;
}
