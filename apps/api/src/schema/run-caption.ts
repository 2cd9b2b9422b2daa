import { builder } from './builder.ts';
import { Run } from './refs.ts';

builder.objectField(Run, 'caption', (t) =>
  t.string({
    nullable: true,
    description: 'Which record it is about, in one short line: its `title`, or else the first values of its input.',
    resolve: ({ id, title }, _, { loaders }) => title || loaders.inputCaption.load(id),
  }),
);
