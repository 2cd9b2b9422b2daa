import { type Decider, type Approvers as Rule, whoMayDecide, whyRuledOut } from '@reweave/engine';
import { namesOfPerson, type RestrictionView } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { builder } from './builder.ts';
import { Escalation } from './refs.ts';

/** The caller, as `approve.by` judges them. Every decision that comes through the API carries this. */
export async function deciderOf({ viewer: { name, groups, person }, runtime }: ApiContext): Promise<Decider> {
  return { by: name, groups, aliases: person ? await namesOfPerson(runtime.store, person) : [] };
}

const Approvers = builder.objectRef<Required<Rule>>('Approvers').implement({
  description: 'One `approve.by`: anyone with one of the names or in one of the groups. If both are empty, anyone.',
  fields: (t) => ({
    names: t.exposeStringList('names', { description: 'People and tokens.' }),
    groups: t.exposeStringList('groups', { description: 'Groups at the identity provider.' }),
    notStarter: t.exposeBoolean('notStarter', { description: 'Whether the `starters` are ruled out.' }),
  }),
});

const Restriction = builder.objectRef<RestrictionView>('Restriction').implement({
  description: 'Who may decide an escalation.',
  fields: (t) => ({
    rules: t.expose('rules', { type: [Approvers], description: 'Whoever decides must meet each.' }),
    starters: t.exposeStringList('starters', { description: 'Who started its run, and the runs that this replays.' }),
  }),
});

builder.objectFields(Escalation, (t) => ({
  restriction: t.expose('restriction', {
    type: Restriction,
    nullable: true,
    description: "Its node's `approve.by`. Null if any operator may decide.",
  }),
  whoMayDecide: t.string({
    nullable: true,
    description: 'The `restriction` in a sentence.',
    resolve: ({ restriction }) => restriction && whoMayDecide(restriction),
  }),
  whyRuledOut: t.string({
    nullable: true,
    description: 'Why `approve.by` rules out whoever is asking. Null if it does not. Their role must allow it too.',
    resolve: async ({ restriction }, _, context) => restriction && whyRuledOut(restriction, await deciderOf(context)),
  }),
}));
