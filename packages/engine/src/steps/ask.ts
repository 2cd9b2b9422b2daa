import { jobOf } from '../core/job.ts';
import type { ActionOf } from '../model/action.ts';
import { type StepKind, valueOrFail } from './kind.ts';

export const ASK: StepKind<ActionOf<'ask'>> = {
  begin(turn, node, action) {
    const question = valueOrFail(turn, node, turn.render.text(action.question, jobOf(turn.state, node)));
    if (question !== undefined) turn.rules.askPerson(turn, node, { type: 'answer', question });
  },
};
