generatorName: java
library: native
modelNameMappings:
  Objects: ObjectsContent # every model imports java.util.Objects
parameterNameMappings:
  wait: waitSeconds # every Java object has a final wait()
additionalProperties:
  invokerPackage: parlour
  apiPackage: parlour.api
  modelPackage: parlour.model
  useOneOfDiscriminatorLookup: true # or a union's fallback matches beside the right member
  containerDefaultToNull: true # or an optional list that was not set is sent empty, which means "none"
  useSingleRequestParameter: true # builders, so that your calls still compile when a route gains a parameter
  openApiNullable: false # `true` can send an explicit null, and needs jackson-databind-nullable
  hideGenerationTimestamp: true
