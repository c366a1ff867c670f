# The newest R. conda-forge builds packages for a release long after it is out, so this has none.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - r-base=4.6
