"""The shape of the package's imports, beyond the layers that import-linter holds."""

from graphlib import TopologicalSorter

import grimp

NOT_YET_ACYCLIC = ("unwrangle.emit",)


def test_no_modules_import_each_other():
    """Imports inside functions and under `TYPE_CHECKING` count. The error names the cycle."""
    graph = grimp.build_graph("unwrangle", cache_dir=None)
    modules = [module for module in graph.modules if not module.startswith(NOT_YET_ACYCLIC)]
    imports = {module: graph.find_modules_directly_imported_by(module) for module in modules}
    TopologicalSorter(imports).prepare()
