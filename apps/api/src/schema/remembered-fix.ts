import { type RememberedFix as Fix, parseJson } from '@reweave/engine';
import type { Prisma, Row } from '@reweave/runtime';
import { found } from '../found.ts';
import { SCOPED } from '../guards/scoping.ts';
import { withoutNulls } from '../lists/filters.ts';
import { tableListing } from '../lists/listings.ts';
import { paginate } from '../lists/paging.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';

type FixRecord = Row.RememberedFix & Fix;

const fixRecord = (row: Row.RememberedFix): FixRecord => ({ ...parseJson(row.record), ...row });

const RememberedFix = builder.objectRef<FixRecord>('RememberedFix').implement({
  description: 'A decision that level 3 applies to later failures with the same fingerprint.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'That of the escalation that it resolved.' }),
    runId: t.exposeID('runId', { description: 'The run in which it was decided.' }),
    workflow: t.exposeString('workflow', { description: 'The workflow that it applies to.' }),
    nodeId: t.exposeString('nodeId', { description: 'The node that had failed.' }),
    fingerprint: t.exposeString('fingerprint', { description: 'The failures that it applies to.' }),
    summary: t.exposeString('summary', { description: 'What it does, in a sentence.' }),
    patch: t.expose('patch', { type: 'JSON', nullable: true, description: 'Null for a plain retry.' }),
    rememberedBy: t.exposeString('by', { description: 'Who decided.' }),
    rememberedAt: t.expose('at', { type: 'DateTime', description: 'When they did.' }),
    revokedAt: t.expose('revokedAt', { type: 'DateTime', nullable: true, description: 'Null while it applies.' }),
    revokedBy: t.exposeString('revokedBy', { nullable: true, description: 'Who revoked it.' }),
  }),
});

const RememberedFixFilter = builder.inputType('RememberedFixFilter', {
  description: 'A fix must meet every condition that is given.',
  fields: (t) => ({
    workflow: t.string({ description: 'The workflow that it applies to.' }),
    revoked: t.boolean({ description: 'Whether it has been revoked.' }),
  }),
});

const RememberedFixConnection = connectionOf(RememberedFix);

builder.queryField('rememberedFixes', (t) =>
  t.field({
    extensions: SCOPED,
    type: RememberedFixConnection,
    description: 'The decisions that people chose to remember, newest first.',
    args: { filter: t.arg({ type: RememberedFixFilter, description: 'Which fixes.' }), ...pageArguments },
    resolve: (_, args, { db, settings, scope }) => {
      const { workflow, revoked } = withoutNulls(args.filter);
      const revokedAt = revoked === undefined ? undefined : revoked ? { not: null } : null;
      const where: Prisma.RememberedFixWhereInput = { workflow: scope.where(workflow), revokedAt };
      return paginate(
        args,
        settings.limits,
        tableListing(db.rememberedFix, where, { order: { at: 'number', id: 'string' }, view: fixRecord }),
      );
    },
  }),
);

builder.mutationField('revokeRememberedFix', (t) =>
  t.field({
    extensions: SCOPED,
    type: RememberedFix,
    description: 'Stops a fix from being applied again. Revoking it twice changes nothing.',
    args: {
      id: t.arg.id({ required: true, description: "The fix's id." }),
      reason: t.arg.string({ description: 'Why, for the record.' }),
    },
    resolve: async (_, { id, reason }, { db, viewer, audit, scope }) => {
      const where = { id, workflow: scope.where() };
      const data = { revokedAt: Date.now(), revokedBy: viewer.name };
      const { count } = await db.rememberedFix.updateMany({ where: { ...where, revokedAt: null }, data });
      const fix = found(await db.rememberedFix.findUnique({ where }), 'remembered fix', id);
      if (count > 0) await audit({ action: 'revokeRememberedFix', subject: id, reason }, [fix.runId]);
      return fixRecord(fix);
    },
  }),
);
