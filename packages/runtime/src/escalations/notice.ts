import type { Audience, EscalationKind } from '@reweave/engine';
import { clip } from '../files/wording.ts';
import type { NotifySettings } from '../settings/settings.ts';

/** What a receiver is told. In the `webhook` format this is the body. */
export type Notice = IncidentNotice | TriggerNotice;

export interface TriggerNotice {
  type: 'trigger.failing';
  timestamp: string;
  data: {
    tenant: string;
    workflow: string;
    trigger: string;
    outcome: 'FAILED' | 'REFUSED';
    summary: string;
    since: string;
    count: number;
    url: string;
  };
}

export interface IncidentNotice {
  type: 'incident.opened' | 'incident.reminder';
  timestamp: string;
  data: {
    tenant: string;
    incidentId: string;
    /** These three are of its oldest open escalation. */
    escalationId: string;
    runId: string;
    nodeId: string;
    workflow: string;
    kind: EscalationKind;
    audience: Audience;
    summary: string;
    runCount: number;
    deadlineAt: string | null;
    url: string;
  };
}

/** Slack refuses a section of over 3,000 characters, and escaping makes one character up to five. */
const SLACK_TEXT_LENGTH = 550;

const HEADINGS: Record<EscalationKind, string> = {
  FAILURE: 'needs a decision',
  APPROVAL: 'waits for approval',
  QUESTION: 'has a question',
  BUDGET: 'is out of budget',
  FLAGGED_OUTPUT: 'has an output flagged as wrong',
};

/** With these three escaped, Slack finds no mention or link in the text. */
function escapeForSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function headingOf({ type, data }: Notice): string {
  if (type === 'trigger.failing')
    return `The trigger ${data.trigger} of ${data.workflow} ${data.outcome === 'FAILED' ? 'has failed' : 'keeps refusing deliveries'}`;
  const runs = data.runCount === 1 ? '' : ` (${data.runCount} runs)`;
  return `${type === 'incident.reminder' ? 'Reminder: ' : ''}${data.workflow} ${HEADINGS[data.kind]}${runs}`;
}

function slackMessage(notice: Notice): object {
  const { type, data } = notice;
  const text = escapeForSlack(clip(`${headingOf(notice)}\n${data.summary}`, SLACK_TEXT_LENGTH));
  const link = `<${escapeForSlack(data.url)}|Open the ${type === 'trigger.failing' ? 'workflow' : 'incident'}>`;
  return {
    text: `${text}\n${link}`,
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: 'section', text: { type: 'plain_text', text, emoji: false } },
      { type: 'section', text: { type: 'mrkdwn', text: link } },
    ],
  };
}

export const FORMATS: Record<NotifySettings['format'], (notice: Notice) => object> = {
  webhook: (notice) => notice,
  slack: slackMessage,
};
