/** So many refusals that were news, in rounds between which other workflows passed, are no chance. */
const PROOF = { refusals: 4, rounds: 2 };

interface Suspect {
  workflow: string;
  since: number;
  refusals: number;
  rounds: number;
  hasOtherPassed: boolean;
  /** Its calls since then that have not been refused, and so may have passed. */
  out: number;
  isProven: boolean;
}

/**
 * Tells when a route refuses every call of one workflow and none of the others, as when what it calls has a limit of its
 * own that is spent. No pace cures that, and one that tried would slow the others for nothing.
 */
export class LoneRefusals {
  #suspect?: Suspect;

  started(workflow: string): void {
    if (this.#suspect?.workflow === workflow) this.#suspect.out += 1;
  }

  passed(workflow: string, startedAt: number): void {
    const suspect = this.#suspect;
    if (suspect?.workflow === workflow) this.#suspect = undefined;
    else if (suspect && startedAt > suspect.since) suspect.hasOtherPassed = true;
  }

  /** Gives `proven` for the refusal that proves it, and `known` for those that follow. */
  refused(workflow: string, isNews: boolean, now: number): 'proven' | 'known' | undefined {
    const suspect = this.#suspect;
    if (suspect?.workflow !== workflow) {
      this.#suspect = { workflow, since: now, refusals: 1, rounds: 0, hasOtherPassed: false, out: 0, isProven: false };
      return undefined;
    }
    if (suspect.isProven) return 'known';
    suspect.out = Math.max(0, suspect.out - 1);
    if (!isNews) return undefined;
    suspect.refusals += 1;
    if (suspect.hasOtherPassed) suspect.rounds += 1;
    suspect.hasOtherPassed = false;
    suspect.isProven = suspect.refusals >= PROOF.refusals && suspect.rounds >= PROOF.rounds && suspect.out === 0;
    return suspect.isProven ? 'proven' : undefined;
  }
}
