import { diagnose } from '@reweave/engine';
import { diagnosisView, orNull, repairView, toJson } from '@reweave/runtime';
import { builder } from './builder.ts';
import { LadderStep } from './escalation.ts';
import { Diagnosis } from './failure.ts';
import { Repair } from './graph.ts';

const Advice = builder.objectRef<ReturnType<typeof diagnose>>('Advice').implement({
  description: 'What Reweave makes of a failure.',
  fields: (t) => ({
    diagnosis: t.field({
      type: Diagnosis,
      description: 'Why it failed.',
      resolve: ({ diagnosis }) => diagnosisView(diagnosis),
    }),
    repair: t.field({
      type: Repair,
      nullable: true,
      description: 'The repair that it would apply. Null if it would ask a person.',
      resolve: ({ repair }) => orNull(repair, repairView),
    }),
    ladder: t.expose('ladder', { type: [LadderStep], description: 'What each level made of it.' }),
  }),
});

builder.queryField('diagnose', (t) =>
  t.field({
    type: Advice,
    description: 'The mutator as a service, for those who keep their own executor. It runs and stores nothing.',
    args: {
      question: t.arg({
        type: 'JSON',
        required: true,
        description: 'A graph, a failure in it, its history and a quality vector.',
      }),
    },
    resolve: (_, { question }, { settings }) => diagnose(toJson(question, 'The question', settings.limits)),
  }),
);
