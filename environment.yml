name: asel
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - pip
  - openjdk
  - rpy2
  - r-base
  - r-mlr
  - r-party
  - r-kernlab
  - r-e1071
  - r-randomforest
  - r-earth
  - r-rpart
  - pip:
      - -e .[dev]
