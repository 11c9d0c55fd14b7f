generatorName: python
additionalProperties:
  packageName: parlour_api
  useOneOfDiscriminatorLookup: true # read a union by its tag, without trying every member
