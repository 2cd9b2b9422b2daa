import type { WaitView } from '@reweave/runtime';
import { builder } from './builder.ts';
import { WaitKind } from './enums.ts';

export const Wait = builder.objectRef<WaitView>('Wait').implement({
  description: 'What a node waits for.',
  fields: (t) => ({
    nodeId: t.exposeString('nodeId', { description: 'The node that waits.' }),
    kind: t.expose('kind', { type: WaitKind, description: 'What will end it.' }),
    event: t.exposeString('event', { nullable: true, description: "With `EVENT`: the event's name." }),
    key: t.exposeString('key', { nullable: true, description: "That event's key. Null if any will do." }),
    queue: t.exposeString('queue', { nullable: true, description: "With `WORKER`: the task's queue." }),
    until: t.expose('until', { type: 'DateTime', nullable: true, description: 'When it ends or times out.' }),
  }),
});
