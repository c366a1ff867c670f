"""What a step asks for, whichever library it was written with. Nothing here knows pandas."""

# Every `Apply` is checked against the table, so that must be loaded before any is built.
import unwrangle.plan.functions  # noqa: F401
