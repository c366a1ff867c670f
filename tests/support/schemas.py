"""An inferred schema, held against the table that the step really gave."""

import pyarrow.compute as pc

from unwrangle.plan.operation import ROW_LABELS, ROW_NAMES


def _type_holds(inferred, column):
    """`other` claims nothing, and a column without values has no type to speak of."""
    values = column.values
    if inferred in ("other", column.type) or values.null_count == len(values):
        return True
    if (inferred, column.type) == ("integer", "number"):
        # R stores many whole numbers as doubles, and pandas does so when one is missing.
        return pc.all(pc.equal(pc.floor(values), values)).as_py()
    # A pandas column of mixed objects or of periods is traced as text, under the type `other`.
    return (inferred, column.type) in (("number", "integer"), ("text", "other"))


def schema_errors(schema, table):
    """What the schema says of the table that is not so."""
    # R and pandas make up row labels, and drop them again, as they go.
    labels = {ROW_LABELS, ROW_NAMES, *(table.unnamed[:1] if table.index == 1 else ())}
    inferred = [name for name in schema.columns if name not in labels]
    traced = [name for name in table.names if name not in labels]
    if inferred != traced and not (schema.is_open and set(inferred) <= set(traced)):
        return [f"the columns are {traced}, not {inferred}"]
    return [
        f"{name} is {table[name].type}, not {schema.columns[name]}"
        for name in inferred
        if not _type_holds(schema.columns[name], table[name])
    ]
