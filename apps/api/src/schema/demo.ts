import { ReweaveError } from '@reweave/engine';
import { extendSchema, type GraphQLSchema, parse } from 'graphql';
import type { ApiContext, Demo } from '../context.ts';
import { SCOPED, WHOLE_TENANT } from '../guards/scoping.ts';
import { DEMO_TYPES } from './demo-types.js';

export function withDemo(schema: GraphQLSchema, demo: Demo): GraphQLSchema {
  const extended = extendSchema(schema, parse(DEMO_TYPES));
  const read = (): object => ({ providers: demo.providers() });
  const set = async (
    _: unknown,
    { name, broken }: { name: string; broken: boolean },
    { audit }: ApiContext,
  ): Promise<object> => {
    if (!demo.providers().some((provider) => provider.name === name)) {
      throw new ReweaveError('NOT_FOUND', `No simulated provider is named "${name}".`);
    }
    demo.setBroken(name, broken);
    await audit({ action: 'setDemoProvider', subject: name, details: { broken } });
    return read();
  };
  Object.assign(extended.getQueryType()?.getFields().demo ?? {}, { resolve: read, extensions: SCOPED });
  Object.assign(extended.getMutationType()?.getFields().setDemoProvider ?? {}, {
    resolve: set,
    extensions: WHOLE_TENANT,
  });
  return extended;
}
