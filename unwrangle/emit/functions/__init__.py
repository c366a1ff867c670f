"""The pandas form of each entry of `plan.functions`, in files of the same names."""

from importlib import import_module
from pkgutil import iter_modules

from unwrangle.emit.functions.entry import Form

FORMS = {
    function: form if isinstance(form, Form) else Form(form)
    for module in iter_modules(__path__)
    for function, form in vars(import_module(f"{__name__}.{module.name}")).get("FORMS", {}).items()
}
