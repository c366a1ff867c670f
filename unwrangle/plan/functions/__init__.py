"""The table of functions: each one's parameters, result type, kind and family.

Import it as `fn`: `fn.round(x, digits=2)` builds an `Apply`. Where libraries differ (missing
values, rounding, ties), the difference is an option. An entry's phrase is in `wording.functions`,
and its pandas form in `emit.functions`.
"""

# ruff: noqa: F403
from unwrangle.plan.functions.aggregates import *
from unwrangle.plan.functions.categories import *
from unwrangle.plan.functions.conditions import *
from unwrangle.plan.functions.dates import *
from unwrangle.plan.functions.entry import FUNCTIONS as FUNCTIONS
from unwrangle.plan.functions.entry import Function as Function
from unwrangle.plan.functions.entry import is_test as is_test
from unwrangle.plan.functions.numbers import *
from unwrangle.plan.functions.operators import *
from unwrangle.plan.functions.tables import *
from unwrangle.plan.functions.text import *
from unwrangle.plan.functions.vectors import *
from unwrangle.plan.functions.windows import *
