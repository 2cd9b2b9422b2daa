import type { Diagnosis, Scores } from '../diagnosis.ts';
import type { Failure } from '../failure.ts';
import { isJsonObject, type Json, type JsonObject } from '../json.ts';
import type { Budget } from '../workflow.ts';
import type { Decider, Restriction } from './approvers.ts';
import type { Spend } from './attempt.ts';
import type { Level } from './mutation.ts';
import type { Patch } from './patch.ts';
import type { Repair } from './repair.ts';

export const ESCALATION_KINDS = ['FAILURE', 'APPROVAL', 'BUDGET', 'FLAGGED_OUTPUT', 'QUESTION'] as const;
export const ESCALATION_STATUSES = ['OPEN', 'RESOLVED', 'EXPIRED'] as const;
export const AUDIENCES = ['HUMAN', 'SKILL_ACQUISITION', 'INFRASTRUCTURE', 'RESOURCE_MANAGEMENT'] as const;
export const RESOLUTION_ACTIONS = [
  'APPROVE',
  'RETRY',
  'APPLY_PATCH',
  'PROVIDE_OUTPUT',
  'SKIP',
  'RAISE_BUDGET',
  'ABORT',
  'REJECT',
] as const;

export type EscalationKind = (typeof ESCALATION_KINDS)[number];
export type EscalationStatus = (typeof ESCALATION_STATUSES)[number];
export type Audience = (typeof AUDIENCES)[number];
export type ResolutionAction = (typeof RESOLUTION_ACTIONS)[number];

export interface LadderStep {
  level: Level;
  summary: string;
}

export interface Recommendation {
  id: string;
  title: string;
  /** Why it may help, and what it risks. */
  detail: string;
  action: ResolutionAction;
  /** As a multiple of one run of the node. */
  expectedCost: number;
  /** With `APPLY_PATCH`: its `changes` are the graph diff. */
  repair?: Repair;
  /** With `RAISE_BUDGET`. */
  budget?: Budget;
}

/** A person's answer: a recommendation, or an action with what that action needs. */
export interface Decision extends Decider {
  action?: ResolutionAction;
  recommendationId?: string;
  output?: Json;
  /** What the node's check gave that output. */
  scores?: Scores;
  patch?: Json;
  /** With `APPROVE`: new values for the keys that the approval lets be edited. */
  with?: Json;
  /** The new limits. Those left out stay as they are. */
  budget?: Budget;
  remember?: boolean;
  note?: string;
}

export interface Resolution {
  at: number;
  /** A person's name, or `reweave` where it closed itself or timed out. */
  by: string;
  action?: ResolutionAction;
  note?: string;
  /** What the person supplied, if anything. */
  output?: Json;
  patch?: Json;
  with?: JsonObject;
  budget?: Budget;
  /** Present if the decision is to be remembered. */
  fix?: RememberedFix;
}

/** A decision that level 3 may apply to a later failure with the same fingerprint. */
export interface RememberedFix {
  /** The escalation that it resolved. */
  id: string;
  /** The id of the node's definition, so that it holds for every item and round. */
  nodeId: string;
  fingerprint: string;
  /** Of the node as it was written then. An edit ends the fix. */
  definition?: string;
  by: string;
  summary: string;
  /** With neither this nor `repairKey`, it is a plain retry. */
  patch?: Patch;
  /** A suggested repair that no patch can express, which is approved whenever the ladder proposes it again. */
  repairKey?: string;
}

export interface Approval {
  action: Json;
  digest: string;
  /** A digest of the module that it calls. */
  code?: string;
  /** When it was rendered. */
  shownAt?: number;
}

/** The `with` of the action, as its approver was shown it. */
export function shownWithOf(approval: Approval | undefined): JsonObject {
  return isJsonObject(approval?.action) && isJsonObject(approval.action.with) ? approval.action.with : {};
}

/** The time in which a parked node waits for its service, and nobody is told. */
export interface Outwait {
  until: number;
  /** It is optional, or runs in a node that is, so nobody is told afterwards either. */
  takesDefault?: boolean;
}

export interface Escalation {
  id: string;
  nodeId: string;
  kind: EscalationKind;
  status: EscalationStatus;
  audience: Audience;
  incidentId: string;
  fingerprint: string;
  summary: string;
  openedAt: number;
  deadlineAt?: number;
  /** How often its deadline has passed under `onTimeout: notify`. Each time calls for a new notification. */
  reminders: number;
  failure?: Failure;
  diagnosis?: Diagnosis;
  ladder: LadderStep[];
  /** Best first. */
  recommendations: Recommendation[];
  /** The decisions that it accepts. */
  actions: ResolutionAction[];
  /** Those of them that would be applied to a later failure, if they were remembered. */
  rememberable?: ResolutionAction[];
  /** Absent if any operator may decide. */
  restriction?: Restriction;
  spent: Spend;
  /** The exact action that waits for approval, with secrets redacted. */
  approval?: Approval;
  /** The approval's `title`, rendered, on one line. */
  title?: string;
  /** The keys of its `with` that the approver may change. */
  editable?: string[];
  /** It is about the run as a whole, and `nodeId` only says how far that had got. */
  ofRun?: boolean;
  /** Present if the node is parked: it resumes by itself once a probe succeeds. The breakers of its routes, if they have any. */
  parkedOn?: string[];
  outwait?: Outwait;
  /** The end of a wait that its service stated. */
  probeAfter?: number;
  /** The nodes that were computed from a wrong output. */
  affected?: string[];
  resolution?: Resolution;
}
