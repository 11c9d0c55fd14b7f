generatorName: swift6
additionalProperties:
  projectName: Parlour
  oneOfUnknownDefaultCase: true
