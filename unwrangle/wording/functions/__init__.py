"""The English for each entry of `plan.functions`."""

from unwrangle.wording.functions import rows, text, values

PHRASES = {**values.PHRASES, **text.PHRASES, **rows.PHRASES}
