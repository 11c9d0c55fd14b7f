generatorName: typescript-fetch
additionalProperties:
  importFileExtension: .js # Node's ES modules need it
  # A game or a view that the client does not know is passed on as it came. These make that fit its type.
  modelPropertyNaming: original
  dateLibrary: string
