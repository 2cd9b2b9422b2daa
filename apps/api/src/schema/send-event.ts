import { sendEvent } from '@reweave/runtime';
import { SCOPED } from '../guards/scoping.ts';
import { builder } from './builder.ts';

const SendEventInput = builder.inputType('SendEventInput', {
  description: 'An event for the `wait` steps of runs.',
  fields: (t) => ({
    name: t.string({ required: true, description: "As in a node's `wait.event`." }),
    key: t.string({ description: "Compared as text with a node's `wait.key`. A wait with no key takes any." }),
    data: t.field({ type: 'JSON', description: 'The output of each wait that takes the event.' }),
    idempotencyKey: t.string({ description: 'Sending twice with one name and one of these gives one event.' }),
  }),
});

builder.mutationField('sendEvent', (t) =>
  t.boolean({
    extensions: SCOPED,
    description:
      'Wakes every run that waits for the event, and keeps it for started runs that will. False if it repeats an earlier one.',
    args: { input: t.arg({ type: SendEventInput, required: true, description: 'The event.' }) },
    resolve: (_, { input: { name, key, data, idempotencyKey } }, { runtime, wholeCatalog, viewer, scope }) =>
      sendEvent(runtime, wholeCatalog, name, {
        key: key ?? undefined,
        data,
        idempotencyKey: idempotencyKey ?? undefined,
        workflows: scope.workflows,
        by: viewer.name,
      }),
  }),
);
