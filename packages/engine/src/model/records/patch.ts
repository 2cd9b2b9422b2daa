import { z } from 'zod';
import { ReweaveError } from '../errors.ts';

const id = z.string().min(1).max(400);
const llm = z.strictObject({
  prompt: z.string().min(1).optional(),
  system: z.string().optional(),
  models: z.array(z.string()).min(1).optional(),
});
const method = { skill: z.string().optional(), llm: llm.optional() };

const step = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('ADD_NODE'), id, needs: z.array(id).optional(), ...method }),
  z.strictObject({ type: z.literal('REMOVE_NODE'), id }),
  z.strictObject({ type: z.literal('REPLACE_NODE'), id, ...method }),
  z.strictObject({ type: z.literal('ADD_EDGE'), from: id, to: id }),
  z.strictObject({ type: z.literal('SPLIT_PARALLEL'), id }),
]);

/** The form in which people and planners propose a repair. It has no way to say a command, URL, module or gate. */
const patchSchema = z.array(step).min(1).max(20);

export type PatchStep = z.infer<typeof step>;
export type Patch = PatchStep[];

export function parsePatch(value: unknown): Patch {
  const { data, error } = patchSchema.safeParse(value);
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => `${['patch', ...path].join('.')}: ${message}`);
  throw new ReweaveError('BAD_USER_INPUT', `The patch is not a list of mutations. ${problems.slice(0, 3).join('; ')}.`);
}
