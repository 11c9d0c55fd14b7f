generatorName: kotlin
templateDir: openapi/generators/kotlin # the generator's own templates merge a union's members into one class
additionalProperties:
  packageName: parlour
  serializationLibrary: gson
