import { test } from 'vitest';
import { expectIncidentPages, GATED } from '../testing/incident-pages.ts';
import { served } from '../testing/served.ts';

test('open incidents are filtered and paged, newest first', async () => {
  await expectIncidentPages(await served({ files: GATED }));
});
