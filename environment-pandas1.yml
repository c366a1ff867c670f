# An old environment to trace with --python: pandas 1.5, and neither unwrangle nor pyarrow.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.10
  - pandas=1.5.3
  - numpy<2
  - scipy
  - scikit-learn
  - matplotlib-base<3.9 # pandas 1.5 cannot plot with later ones
  - seaborn-base
  - jinja2
  - openpyxl
  - xlrd
