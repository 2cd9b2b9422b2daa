// JavaScript, so that the console's type check can load it without a compiler.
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
