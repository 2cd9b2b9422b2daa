import { type Enum, graphql, type ResultOf } from '../../api/graphql.ts';
import { plural } from '../../lib/format.ts';
import { href, runHref } from '../../lib/url.ts';
import { label } from '../../words/labels.ts';

export const AuditEntryFragment = graphql(`
  fragment AuditEntry on AuditEntry {
    id at by action subject reason details
    run { workflow title }
    escalation { workflow nodeId kind ofRun resolvedWith }
    incident { summary }
  }
`);

export type AuditEntry = ResultOf<typeof AuditEntryFragment>;

/** What the API's mutations record. An entry has only some of it, and one from an earlier release may have none. */
interface Details {
  workflow?: string;
  nodeId?: string;
  kind?: Enum<'EscalationKind'>;
  action?: Enum<'ResolutionAction'>;
  remember?: boolean;
  state?: Enum<'BreakerState'>;
  name?: string;
  role?: string;
  key?: string;
  total?: number;
  count?: number;
  editedInput?: boolean;
  broken?: boolean;
}

/** What follows the name of who did it: `did`, then `what`, which links to `to`, then `more`. Names stand in backticks. */
interface AuditPhrase {
  did: string;
  what?: string;
  to?: string;
  more?: string;
}

const VERDICTS: Record<Enum<'ResolutionAction'>, string> = {
  APPROVE: 'approved',
  REJECT: 'rejected',
  RETRY: 'retried',
  APPLY_PATCH: 'patched',
  PROVIDE_OUTPUT: 'supplied the output of',
  SKIP: 'skipped',
  RAISE_BUDGET: 'raised the budget at',
  ABORT: 'aborted the run at',
};

/** One that holds a whole run, after a restore. */
const VERDICTS_ON_RUN = {
  ...VERDICTS,
  APPROVE: 'let the run go on at',
  SKIP: 'ended the run, with nothing undone, at',
};

const OVERRIDES: Record<Enum<'BreakerState'>, string> = {
  OPEN: 'forced open',
  CLOSED: 'reset',
  HALF_OPEN: 'let a probe through',
};

function onRun(did: string, { subject, run }: AuditEntry, details: Details): AuditPhrase {
  const workflow = run?.workflow ?? details.workflow;
  const what = `run ${subject.slice(-7)}${workflow ? ` of ${workflow}` : ''}`;
  return {
    did,
    what,
    to: run ? runHref(subject, details.nodeId) : undefined,
    more: run?.title ? `(${run.title})` : '',
  };
}

function decision({ action, subject, escalation }: AuditEntry, details: Details): AuditPhrase {
  const { workflow, nodeId, kind } = escalation ?? details;
  const verdict = details.action ?? escalation?.resolvedWith;
  const verdicts = escalation?.ofRun ? VERDICTS_ON_RUN : VERDICTS;
  const isKept = !escalation?.ofRun && verdict === 'APPROVE' && kind !== undefined && kind !== 'APPROVAL';
  const isAnswer = verdict === 'PROVIDE_OUTPUT' && kind === 'QUESTION';
  return {
    did: isKept ? 'kept the output of' : isAnswer ? 'answered' : verdict ? verdicts[verdict] : 'decided',
    what: workflow ? `${nodeId ?? 'an escalation'} in ${workflow}` : 'an escalation',
    to: escalation ? href('/inbox/', { escalation: subject }) : undefined,
    more: [action === 'resolveIncident' && 'as part of its incident', details.remember && 'and remembered the fix']
      .filter(Boolean)
      .join(', '),
  };
}

function onIncident(did: string, { subject, incident }: AuditEntry): AuditPhrase {
  if (!incident) return { did, what: 'an incident' };
  return { did, what: 'the incident', to: href('/inbox/', { incident: subject }), more: `“${incident.summary}”` };
}

function onBreaker({ subject }: AuditEntry, { state }: Details): AuditPhrase {
  const [, scope, name = ''] = /^(\w+):(.*)$/s.exec(subject) ?? [];
  // A skill's or a node's id ends in the version of its definition.
  const shown = scope === 'skill' || scope === 'node' ? name.replace(/@\w+$/, '') : name;
  return { did: state ? OVERRIDES[state] : 'set', what: `the breaker of the ${scope} ${shown}`, to: '/breakers/' };
}

export function phraseOf(entry: AuditEntry): AuditPhrase {
  const details = (entry.details ?? {}) as Details;
  const { nodeId, name, role = '', total = 0, count = 0 } = details;
  const replay = href('/dead-letters/', { tab: 'replays', replay: entry.subject });
  const ofWorkflow = { what: details.workflow, to: href('/workflows/', { name: details.workflow }) };
  const tokens = '/settings/?tab=tokens';
  switch (entry.action) {
    case 'startRun':
      return onRun('started', entry, details);
    case 'cancelRun':
    case 'cancelRuns':
      return onRun('cancelled', entry, details);
    case 'compensateRun':
      return onRun('asked to undo', entry, details);
    case 'retryNode':
      return onRun(`retried \`${nodeId}\` at once in`, entry, details);
    case 'flagOutput':
      return onRun(`flagged the output of \`${nodeId}\` in`, entry, details);
    case 'resolveEscalation':
    case 'resolveIncident':
      return decision(entry, details);
    case 'sendEvent':
      return { did: 'sent the event', what: entry.subject, more: details.key ? `with the key ${details.key}` : '' };
    case 'pauseSchedule':
    case 'resumeSchedule': {
      const did = entry.action === 'pauseSchedule' ? 'paused' : 'resumed';
      return { did, what: `the schedule ${entry.subject}`, to: href('/workflows/', { name: details.workflow }) };
    }
    case 'takeIncident':
      return onIncident('took', entry);
    case 'releaseIncident':
      return onIncident('released', entry);
    case 'revokeRememberedFix':
      return { did: 'revoked', what: 'a remembered fix', to: '/mutations/?tab=fixes' };
    case 'setBreaker':
      return onBreaker(entry, details);
    case 'setDemoProvider':
      return { did: `${details.broken ? 'broke' : 'mended'} the simulated provider \`${entry.subject}\`` };
    case 'replayDeadLetters': {
      const more = details.editedInput ? 'with an edited input' : '';
      return { did: 'replayed', what: plural(total, 'dead letter'), to: replay, more };
    }
    case 'rerun':
      return { ...onRun('started', entry, details), more: `again from ${nodeId}` };
    case 'backtest':
      return { did: 'backtested', ...ofWorkflow, more: `on ${plural(count, 'run')}` };
    case 'startRecall':
      return { did: `recalled ${plural(count, 'output')} of \`${nodeId}\` in`, ...ofWorkflow };
    case 'redoRecall':
      return { did: `had the recalled outputs of \`${nodeId}\` redone in`, ...ofWorkflow };
    case 'stopRecall':
      return { did: `stopped redoing the recalled outputs of \`${nodeId}\` in`, ...ofWorkflow };
    case 'cancelReplay':
      return { did: 'cancelled', what: 'a replay', to: replay };
    case 'dismissDeadLetters':
      return { did: 'dismissed', what: plural(count, 'dead letter'), to: '/dead-letters/?show=dismissed' };
    case 'createToken':
      return { did: 'created', what: `the ${role.toLowerCase()} token ${name}`, to: tokens };
    case 'revokeToken':
      return { did: 'revoked', what: `the token ${name}`, to: tokens };
    case 'signIn':
      return { did: 'signed in' };
    case 'signOut':
      return { did: 'signed out' };
    default:
      return { did: `used “${label(entry.action)}” on`, what: entry.subject };
  }
}
