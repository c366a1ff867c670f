"""A plan after binding, which knows the schema at each of its stages."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from unwrangle.plan.expression import Expression, Term
from unwrangle.plan.operation import Operation
from unwrangle.plan.schemas import schema_after, schema_of
from unwrangle.plan.types import Environment, Schema

_NO_VARIABLES = Environment()


@dataclass(frozen=True)
class TypedPlan(Term):
    """Its variables hold the values of one run, and its selections are plain names."""

    table: Expression | None
    operations: tuple[Operation, ...]
    schemas: tuple[Schema, ...] = field(repr=False)
    """That of the table, and then the one after each operation."""

    @classmethod
    def of(cls, table: Expression | None, operations: Iterable[Operation] = ()) -> TypedPlan:
        """For operations that are bound already, such as those guessed from the tables."""
        plan = cls(table, (), (schema_of(table, _NO_VARIABLES),))
        for operation in operations:
            plan = plan.then(operation)
        return plan

    @property
    def result(self) -> Schema:
        return self.schemas[-1]

    def then(self, operation: Operation) -> TypedPlan:
        after = schema_after(operation, self.result, _NO_VARIABLES)
        return TypedPlan(self.table, (*self.operations, operation), (*self.schemas, after))

    def with_result(self, schema: Schema) -> TypedPlan:
        return replace(self, schemas=(*self.schemas[:-1], schema))
