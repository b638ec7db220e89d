"""Users' text in a page."""

import html

from edgefs.terminal import shortened


def as_html(text: str, width: int = 400) -> str:
    """With control characters spelt out, and safe as an element's content or a quoted attribute."""
    return html.escape(shortened(text, width))
