export * from '../store/audit.ts';
export { namesOfPerson } from '../store/people.ts';
export { replayWorkflowSets } from '../store/scopes.ts';
export { onExpiry } from './expiry.ts';
export { type IdentityProvider, openIdentityProvider } from './identity-provider.ts';
export { SignInRefusal, signPersonIn } from './people.ts';
export { tenantOf } from './secret.ts';
export * from './sessions.ts';
export {
  authenticate,
  checkWorkflowNames,
  createToken,
  listTokens,
  type NewToken,
  ROLES,
  type Role,
  revokeToken,
  type TokenView,
  type Viewer,
} from './tokens.ts';
