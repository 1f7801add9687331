# From this folder: conda env create -f environment.yml
name: classifier-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - pip
  - pip:
      - --editable .[test]
