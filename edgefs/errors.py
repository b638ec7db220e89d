"""The one exception that edgefs raises for something the user can mend."""


class EdgefsError(ValueError):
    """Bad input or a bad file. The message names the cause, and the file and line if there is one."""
