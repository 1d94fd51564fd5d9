"""The errors that users see."""


class RollerError(Exception):
    """Bad input or a missing part. The message names the item and the cause, and is fit to show as it is."""
