"""The neutral vocabulary that `Apply.function` names: pandas forms, types and phrases."""

from importlib import import_module
from pkgutil import iter_modules

from unwrangle.emit.functions.entry import Function

FUNCTIONS: dict[str, Function] = {
    name: function
    for module in iter_modules(__path__)
    for name, function in vars(import_module(f"{__name__}.{module.name}"))
    .get("FUNCTIONS", {})
    .items()
}
