generatorName: kotlin
templateDir: openapi/generators/kotlin # the generator's own templates merge a union's members into one class
additionalProperties:
  packageName: parlour
  serializationLibrary: gson
  plainClass: {parent: false} # or a model that allows more fields extends HashMap, and Gson reads it as a bare map
