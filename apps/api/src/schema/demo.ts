import { ReweaveError } from '@reweave/engine';
import { extendSchema, type GraphQLSchema, parse } from 'graphql';
import type { Context, Demo } from '../context.ts';
import { SCOPED, WHOLE_TENANT } from '../guards/scoping.ts';

export const DEMO_TYPES = `"The controls of \`reweave demo\`. No other server has them, and they may change in any release."
type Demo {
  "The simulated providers."
  providers: [DemoProvider!]!
}

"A simulated provider."
type DemoProvider {
  "As in the settings."
  name: String!
  "Whether it fails every call."
  broken: Boolean!
}

extend type Query {
  "The demo's controls."
  demo: Demo
}

extend type Mutation {
  "Breaks or mends a simulated provider."
  setDemoProvider("Its name." name: String!, "Whether it is to fail." broken: Boolean!): Demo!
}
`;

export function withDemo(schema: GraphQLSchema, demo: Demo): GraphQLSchema {
  const extended = extendSchema(schema, parse(DEMO_TYPES));
  const read = (): object => ({ providers: demo.providers() });
  const set = async (
    _: unknown,
    { name, broken }: { name: string; broken: boolean },
    { audit }: Context,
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
