# What ./run needs to build, check and test the wheel. It is installed when something first needs that.
name: warpwalk-python
channels:
  - conda-forge
dependencies:
  - python>=3.10
  - hatchling
  - pip
  - wheel
  # What the wheel needs
  - anywidget
  - numpy
  # Tests and checks
  - jupyterlab=4
  - mypy=2
  - pytest
  - ruff=0.16
