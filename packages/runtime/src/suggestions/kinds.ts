// The six kinds of suggestion: which repairs speak for each, and what it changes.
import {
  type FailureKind,
  localNameOf,
  type Mutation,
  modelsOf,
  type NodeSpec,
  named,
  ownerIdOf,
} from '@reweave/engine';
import { commonComplaint } from './complaint.ts';
import type { DefinitionEdit } from './definition-edit.ts';
import type { Evidence, Sample } from './evidence.ts';
import { writeChanges } from './graph-changes.ts';
import type { SuggestionKind } from './kind-names.ts';

export interface Proposal {
  summary: string;
  /** What the node needed, as in "Needed … in 6 of 6 runs". */
  needed: string;
  apply(edit: DefinitionEdit): void;
}

interface Kind {
  fewestRuns: number;
  /** Every run would pay for it, so most must have needed it. */
  needsMajority: boolean;
  /** What the repair speaks for, if it speaks for this kind. Those with the same answer are counted together. */
  about(sample: Sample, written: NodeSpec): string | undefined;
  /** `samples` has the newest first. */
  propose(about: string, samples: [Sample, ...Sample[]], evidence: Evidence): Proposal | undefined;
}

/** Failures of a model that no wait would mend. A chain that went round an outage is in the right order. */
const OF_THE_MODEL: FailureKind[] = [
  'CONTEXT_OVERFLOW',
  'TRUNCATED_OUTPUT',
  'EMPTY_OUTPUT',
  'INVALID_REQUEST',
  'MODEL_UNAVAILABLE',
];

const isOfHelper = ({ nodeId }: Mutation): boolean => ownerIdOf(nodeId) !== nodeId;
const hasFailed = ({ trigger }: Mutation, kinds: FailureKind[]): boolean =>
  kinds.some((kind) => trigger.startsWith(`${kind}:`));

/** The model that the node had at the head of its chain when the repair helped, if that is not the one written. */
function laterModel({ mutations }: Sample, { method }: NodeSpec): string | undefined {
  const [mutation] = mutations;
  const { strategy, nodeId, model = '' } = mutation;
  const chain = modelsOf(method.action);
  const isOutage = strategy === 'MODEL_FAILOVER' && !(hasFailed(mutation, OF_THE_MODEL) && chain.includes(model));
  if (isOutage || isOfHelper(mutation) || strategy === 'ANALOGIZE' || strategy === 'PLANNER') return undefined;
  const spec = mutations.flatMap(({ after }) => after).findLast(({ id }) => id === nodeId);
  const [first] = spec && spec.method.skill === method.skill ? modelsOf(spec.method.action) : [];
  return chain.length > 0 && first !== chain[0] ? first : undefined;
}

const MODEL: Kind = {
  fewestRuns: 3,
  needsMajority: true,
  about: laterModel,
  propose: (model, _, { nodeId, written }) => ({
    summary: `Ask ${named(model)} first in ${named(nodeId)}.`,
    needed: named(model),
    apply(edit) {
      edit.call(nodeId).models = [...new Set([model, ...modelsOf(written.method.action)])];
    },
  }),
};

const EDGE: Kind = {
  fewestRuns: 3,
  needsMajority: false,
  about: ({ mutations: [mutation] }) =>
    mutation.strategy === 'MISSING_EDGE' && !isOfHelper(mutation)
      ? localNameOf(mutation.after[0]?.needs.at(-1) ?? '')
      : undefined,
  propose: (from, [sample], { nodeId }) => ({
    summary: `Give ${named(nodeId)} the output of ${named(from)}.`,
    needed: `the output of ${named(from)}`,
    apply: (edit) => writeChanges(edit, sample),
  }),
};

const SPECIALIST: Kind = {
  fewestRuns: 3,
  needsMajority: true,
  about: ({ mutations: [mutation] }) =>
    ['SPECIALIZE', 'FILL_GAP'].includes(mutation.strategy) && !isOfHelper(mutation)
      ? mutation.after[0]?.method.skill
      : undefined,
  propose: (skill, [sample], { nodeId }) => ({
    summary: `Run the skill ${named(skill)} before ${named(nodeId)}, and give it that output.`,
    needed: `the skill ${named(skill)}`,
    apply: (edit) => writeChanges(edit, sample),
  }),
};

const PATCH: Kind = {
  // The run in which a person chose it makes three.
  fewestRuns: 2,
  needsMajority: true,
  about: ({ mutations: [{ strategy, type, decisionId }] }) =>
    strategy === 'ANALOGIZE' && type !== 'SPLIT_PARALLEL' ? decisionId : undefined,
  propose: (_, [sample], { nodeId }) => ({
    summary: `Write in the patch that ${sample.mutations[0].proposedBy} chose to remember for ${named(nodeId)}.`,
    needed: 'that patch',
    apply: (edit) => writeChanges(edit, sample),
  }),
};

/** Half of the smallest piece that failed is known to pass. A text is cut only near its middle, so that gets some slack. */
function sizeThatPasses(samples: Sample[]): number | undefined {
  const failed = Math.min(...samples.map(({ instance }) => instance.climb?.failure.splitSize ?? Infinity));
  if (failed === Infinity) return undefined;
  return failed < 100 ? Math.ceil(failed / 2) : Number((0.6 * failed).toPrecision(2));
}

const SPLIT: Kind = {
  fewestRuns: 3,
  needsMajority: false,
  about: ({ mutations: [{ type, after }] }, { split }) =>
    type === 'SPLIT_PARALLEL' && after[0]?.role?.type === 'part' ? split : undefined,
  propose(key, samples, { nodeId }) {
    const size = sizeThatPasses(samples);
    if (size === undefined) return undefined;
    return {
      summary: `Split ${named(nodeId)} before its first try wherever ${named(key)} is longer than ${size}.`,
      needed: 'a split',
      apply: (edit) => edit.set(nodeId, 'split', 'splitAbove', size),
    };
  },
};

const COMPLAINT: Kind = {
  fewestRuns: 3,
  needsMajority: false,
  about({ mutations: [mutation] }, { method }) {
    const wasTold =
      ['FEEDBACK', 'RESTATE'].includes(mutation.strategy) && hasFailed(mutation, ['INVALID_OUTPUT', 'CHECK_FAILED']);
    return wasTold && modelsOf(method.action).length > 0 ? mutation.trial?.failure : undefined;
  },
  propose(_, samples, { nodeId }) {
    const complaint = commonComplaint(samples.map(({ mutations: [{ trigger }] }) => trigger.replace(/^\w+: /, '')));
    if (complaint === undefined) return undefined;
    return {
      summary: `Tell the model of ${named(nodeId)} beforehand what its answers are rejected for.`,
      needed: 'the same complaint',
      apply: (edit) =>
        edit.addToPrompt(nodeId, `Answers to this have been rejected for this reason, so avoid it: ${complaint}`),
    };
  },
};

export const KINDS: Record<SuggestionKind, Kind> = { PATCH, MODEL, EDGE, SPECIALIST, SPLIT, COMPLAINT };
