"""The errors that users are meant to see."""


class Refusal(Exception):
    """A wrong call, bad input or a missing requirement. The message gives cause and remedy."""


class CannotCheck(Refusal):
    """A check needs to confine a run, and this machine offers no way to."""
