import { type LearnedPaceView, listLearnedPaces } from '@reweave/runtime';
import { WHOLE_TENANT } from '../guards/scoping.ts';
import { builder } from './builder.ts';

const LearnedPace = builder.objectRef<LearnedPaceView>('LearnedPace').implement({
  description: 'The pace at which a model or a service is called, as learned from its rate limit.',
  fields: (t) => ({
    route: t.exposeID('route', { description: 'Such as `model:openai/gpt-6.1-sol` or `http:example.com/orders`.' }),
    perSecond: t.exposeFloat('perSecond', {
      nullable: true,
      description: 'Calls a second. Null while they are not spaced, as that did not help.',
    }),
    refusedAt: t.expose('refusedAt', {
      type: 'DateTime',
      description: 'When it last refused a call for coming too fast.',
    }),
    waitUntil: t.expose('waitUntil', {
      type: 'DateTime',
      nullable: true,
      description: 'The end of the wait after that refusal, while it lasts.',
    }),
  }),
});

builder.queryField('learnedPaces', (t) =>
  t.field({
    extensions: WHOLE_TENANT,
    type: [LearnedPace],
    description: 'By route. One is forgotten a minute after it last held a call back.',
    resolve: (_, __, { runtime }) => listLearnedPaces(runtime.store),
  }),
);
