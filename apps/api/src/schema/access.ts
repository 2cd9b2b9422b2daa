import {
  type NewToken as Created,
  createToken,
  listTokens,
  ROLES,
  revokeToken,
  type TokenView,
} from '@reweave/runtime';
import type { Context } from '../context.ts';
import { builder, forRoles } from './builder.ts';
import { Role } from './enums.ts';

const Viewer = builder.objectRef<Context>('Viewer').implement({
  description: 'Whoever is asking.',
  fields: (t) => ({
    name: t.string({
      description: "Their token's name, which goes on the record.",
      resolve: ({ viewer }) => viewer.name,
    }),
    role: t.field({ type: Role, description: 'What they may do.', resolve: ({ viewer }) => viewer.role }),
    tenant: t.string({ description: 'Whose data they see.', resolve: ({ runtime }) => runtime.tenant }),
    demo: t.boolean({
      description: 'Whether this server is `reweave demo`.',
      resolve: ({ demo }) => demo !== undefined,
    }),
  }),
});

const Token = builder.objectRef<TokenView>('Token').implement({
  description: 'A credential of this tenant. Only a hash of its secret is kept.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'For `revokeToken`.' }),
    name: t.exposeString('name', { description: 'Who or what holds it.' }),
    role: t.expose('role', { type: Role, description: 'What it may do.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was created.' }),
    createdBy: t.exposeString('createdBy', { nullable: true, description: 'Who created it.' }),
    lastUsedAt: t.expose('lastUsedAt', { type: 'DateTime', nullable: true, description: 'To the minute.' }),
    revokedAt: t.expose('revokedAt', { type: 'DateTime', nullable: true, description: 'Null while it works.' }),
  }),
});

const NewToken = builder.objectRef<Created>('NewToken').implement({
  description: 'A token that has just been created.',
  fields: (t) => ({
    token: t.expose('token', { type: Token, description: 'What is kept of it.' }),
    secret: t.exposeString('secret', { description: 'For `Authorization: Bearer`. It is shown this once.' }),
  }),
});

const extensions = forRoles('ADMIN');

builder.queryFields((t) => ({
  viewer: t.field({
    type: Viewer,
    extensions: forRoles(...ROLES),
    description: 'Whoever is asking. For every role.',
    resolve: (_, __, context) => context,
  }),
  tokens: t.field({
    type: [Token],
    extensions,
    description: 'Newest first, revoked ones too. For admins.',
    resolve: (_, __, { runtime }) => listTokens(runtime.store),
  }),
}));

builder.mutationFields((t) => ({
  createToken: t.field({
    type: NewToken,
    extensions,
    description: 'Creates a token of this tenant. For admins.',
    args: {
      name: t.arg.string({ required: true, description: 'Who or what will hold it. No live token may have it.' }),
      role: t.arg({ type: Role, required: true, description: 'What it may do.' }),
    },
    resolve: (_, args, { runtime, viewer }) => createToken(runtime.store, runtime.tenant, { ...args, by: viewer.name }),
  }),
  revokeToken: t.field({
    type: Token,
    extensions,
    description: 'Ends a token, with its sessions and its open subscriptions. For admins.',
    args: { id: t.arg.id({ required: true, description: "The token's id." }) },
    resolve: (_, { id }, { runtime, viewer }) => revokeToken(runtime.store, id, viewer.name),
  }),
}));
