generatorName: dart
templateDir: openapi/generators/dart # the generator's own templates merge a union's members into one class
typeMappings: # or a null inside a value of any type is an error
  AnyType: dynamic
  object: dynamic
languageSpecificPrimitives: [dynamic]
additionalProperties:
  pubName: parlour
  useOptional: true # or a field that was not set is sent as null, which the server refuses
