// Settings for @hey-api/openapi-ts: a client that checks every request and reply with zod.
export default {
  plugins: [
    "@hey-api/typescript",
    { name: "@hey-api/sdk", validator: true },
    {
      name: "zod",
      "~resolvers": {
        // hey-api takes a fallback's name, such as UnknownTurn, for its tag. Let zod accept any tag there.
        string: (context) => (/^Unknown[A-Z]/.test(context.schema.const) ? context.nodes.base(context) : undefined),
      },
    },
  ],
};
