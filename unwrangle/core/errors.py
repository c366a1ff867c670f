"""The one error that users are meant to see."""


class Refusal(Exception):
    """A wrong call, bad input or a missing requirement. The message gives cause and remedy."""
