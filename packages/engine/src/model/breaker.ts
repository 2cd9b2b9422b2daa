export const BREAKER_SCOPES = ['PROVIDER', 'MODEL', 'SKILL', 'NODE'] as const;
export type BreakerScope = (typeof BREAKER_SCOPES)[number];

export const BREAKER_STATES = ['CLOSED', 'OPEN', 'HALF_OPEN'] as const;
export type BreakerState = (typeof BREAKER_STATES)[number];

/** Names one failure domain of a tenant. */
export interface BreakerRef {
  id: string;
  scope: BreakerScope;
  name: string;
}

/** The breakers on a node's path. `model` is the worse of its first model's and that model's provider's. */
export interface PathStates {
  node: BreakerState;
  skill: BreakerState;
  model: BreakerState;
}

export const ALL_CLOSED: PathStates = { node: 'CLOSED', skill: 'CLOSED', model: 'CLOSED' };

/** `version` tells apart breakers of one name, such as two definitions of a node. */
export function breakerRef(scope: BreakerScope, name: string, version?: string): BreakerRef {
  return { id: `${scope.toLowerCase()}:${name}${version ? `@${version}` : ''}`, scope, name };
}
