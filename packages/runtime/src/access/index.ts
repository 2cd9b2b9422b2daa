export * from './audit.ts';
export { tenantOf } from './secret.ts';
export * from './sessions.ts';
export {
  authenticate,
  createToken,
  listTokens,
  type NewToken,
  ROLES,
  type Role,
  revokeToken,
  type TokenView,
} from './tokens.ts';
