"""What a step asks to be done to a table. The operations are one namespace, in a file per family.

An operation is named for what it means, in any library. Where libraries differ, a reader composes
several operations or writes an expression. That lets inference ignore the language, and one emitter
serve both the check and the port.
"""

# ruff: noqa: F403
from unwrangle.plan.operation.base import *
from unwrangle.plan.operation.columns import *
from unwrangle.plan.operation.joins import *
from unwrangle.plan.operation.reshaping import *
from unwrangle.plan.operation.rows import *
from unwrangle.plan.operation.stacking import *
from unwrangle.plan.operation.tables import *
