"""The shape of the package's imports, beyond the layers that import-linter holds."""

from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other():
    """Imports inside functions and under `TYPE_CHECKING` count. The error names the cycle."""
    graph = grimp.build_graph("unwrangle", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()
