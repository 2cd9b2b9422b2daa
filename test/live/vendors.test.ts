import { describe } from 'vitest';
import { VENDORS } from '../../packages/runtime/src/providers/catalogue/vendors.ts';
import { USUAL_KEYS } from '../../packages/runtime/src/settings/built-in.ts';
import { casesFor } from './cases.ts';

for (const [vendor, { small }] of Object.entries(VENDORS)) {
  const model = `${vendor}/${small}`;
  const variable = USUAL_KEYS[vendor].find((name) => process.env[name]);
  describe.skipIf(!variable)(variable ? model : `${model}, not run without ${USUAL_KEYS[vendor][0]}`, () => {
    casesFor(() => ({
      model,
      options: { maxTokens: 2_000 },
      setUp: (project) => Object.assign(project.env, { [variable]: process.env[variable] }),
    }));
  });
}
