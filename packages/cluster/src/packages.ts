import { createRequire } from 'node:module';
import { ReweaveError } from '@reweave/engine';

const PACKAGES = ['@temporalio/client', '@temporalio/activity', '@temporalio/worker', '@temporalio/workflow'];

/** Temporal's packages are large, so only a cluster installs them. */
export function requirePackage(name: string): void {
  try {
    createRequire(import.meta.url).resolve(name);
  } catch {
    const install = `npm install ${PACKAGES.join(' ')}`;
    throw new ReweaveError(
      'BAD_USER_INPUT',
      `The settings have \`temporal\`, which needs ${name}. Run this where Reweave is installed: ${install}`,
    );
  }
}

export function requireWorkerPackages(): void {
  for (const name of PACKAGES) requirePackage(name);
}
