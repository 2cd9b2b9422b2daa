export const WARNING_KINDS = [
  'RUBBER_STAMP',
  'THRASHING',
  'BYZANTINE_BLINDNESS',
  'BREAKER_CASCADE',
  'COMPENSATION_AMNESIA',
  'FALSE_POSITIVE',
  'SECRET_REDACTED',
  'DEGRADED',
  'OPTION_IGNORED',
] as const;

export type WarningKind = (typeof WARNING_KINDS)[number];

/** A guard had to act, or something else happened that a person should see. */
export interface Warning {
  id: string;
  at: number;
  kind: WarningKind;
  nodeId: string;
  message: string;
}
