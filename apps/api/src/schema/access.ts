import {
  type NewToken as Created,
  checkWorkflowNames,
  createToken,
  listTokens,
  ROLES,
  revokeToken,
  type TokenView,
} from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { forRoles } from '../guards/root-fields.ts';
import { SCOPED, WHOLE_TENANT } from '../guards/scoping.ts';
import { withoutNulls } from '../lists/filters.ts';
import { builder } from './builder.ts';
import { enumOf, Role } from './enums.ts';

const HolderKind = enumOf('HolderKind', ['TOKEN', 'PERSON'], 'A `PERSON` has signed in through the identity provider.');
const WORKFLOWS = 'The only workflows that it reaches. Null if it reaches all.';

const Viewer = builder.objectRef<ApiContext>('Viewer').implement({
  description: 'Whoever is asking.',
  fields: (t) => ({
    name: t.string({
      description: "Their name or their token's, which goes on the record.",
      resolve: ({ viewer }) => viewer.name,
    }),
    role: t.field({ type: Role, description: 'What they may do.', resolve: ({ viewer }) => viewer.role }),
    kind: t.field({ type: HolderKind, description: 'How they got in.', resolve: ({ viewer }) => viewer.kind }),
    groups: t.stringList({ description: "A person's groups.", resolve: ({ viewer }) => viewer.groups }),
    workflows: t.stringList({ nullable: true, description: WORKFLOWS, resolve: ({ viewer }) => viewer.workflows }),
    endsAt: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'When their token or their session expires, if it does.',
      resolve: ({ viewer: { endsAt } }) => (Number.isFinite(endsAt) ? endsAt : null),
    }),
    tenant: t.string({ description: 'Whose data they see.', resolve: ({ runtime }) => runtime.tenant }),
    demo: t.boolean({
      description: 'Whether this server is `reweave demo`.',
      resolve: ({ demo }) => demo !== undefined,
    }),
  }),
});

const Token = builder.objectRef<TokenView>('Token').implement({
  description: 'A credential of this tenant, of whose secret only a hash is kept, or a person who has signed in.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'For `revokeToken`.' }),
    name: t.exposeString('name', { description: 'Who or what holds it.' }),
    role: t.expose('role', { type: Role, description: 'What it may do.' }),
    kind: t.expose('kind', { type: HolderKind, description: 'Revoking a person ends their sessions.' }),
    workflows: t.exposeStringList('workflows', { nullable: true, description: WORKFLOWS }),
    expiresAt: t.expose('expiresAt', { type: 'DateTime', nullable: true, description: 'Null if it never expires.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was created.' }),
    createdBy: t.exposeString('createdBy', { nullable: true, description: 'Who created it.' }),
    lastUsedAt: t.expose('lastUsedAt', { type: 'DateTime', nullable: true, description: 'To the minute.' }),
    revokedAt: t.expose('revokedAt', { type: 'DateTime', nullable: true, description: 'When it was revoked.' }),
  }),
});

const NewToken = builder.objectRef<Created>('NewToken').implement({
  description: 'A token that has just been created.',
  fields: (t) => ({
    token: t.expose('token', { type: Token, description: 'What is kept of it.' }),
    secret: t.exposeString('secret', { description: 'For `Authorization: Bearer`. It is shown this once.' }),
  }),
});

const extensions = { ...forRoles('ADMIN'), ...WHOLE_TENANT };

builder.queryFields((t) => ({
  viewer: t.field({
    type: Viewer,
    extensions: { ...forRoles(...ROLES), ...SCOPED },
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
      expiresIn: t.arg.string({ description: 'A duration, such as `30d`. Without it the token never expires.' }),
      workflows: t.arg.stringList({ description: 'The only workflows that it is to reach. Without it, all.' }),
    },
    resolve: async (_, { name, role, ...limits }, { runtime: { store, tenant }, catalog, viewer }) => {
      await checkWorkflowNames(store, catalog, limits.workflows ?? []);
      return createToken(store, tenant, { name, role, ...withoutNulls(limits), by: viewer.name, maker: viewer });
    },
  }),
  revokeToken: t.field({
    type: Token,
    extensions,
    description: 'Ends a token, with its sessions and its open subscriptions. For admins.',
    args: { id: t.arg.id({ required: true, description: "The token's id." }) },
    resolve: (_, { id }, { runtime, viewer }) => revokeToken(runtime.store, id, viewer.name),
  }),
}));
