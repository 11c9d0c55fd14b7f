generatorName: typescript-fetch
openapiGeneratorIgnoreList:
  - apis/CallsApi.ts # the server's calls to webhooks: a client makes none, and this file does not compile
nameMappings:
  final: final # or it is `_final`, though TypeScript does not reserve it
additionalProperties:
  importFileExtension: .js # Node's ES modules need it
  # A game or a view that the client does not know is passed on as it came. These make that fit its type.
  modelPropertyNaming: original
  dateLibrary: string
