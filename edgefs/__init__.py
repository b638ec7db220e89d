"""Few-shot text classification on the device."""

from typing import TYPE_CHECKING

from edgefs.errors import EdgefsError

__all__ = ["Classifier", "EdgefsError", "Predictions"]

if TYPE_CHECKING:
    from edgefs.classifier import Classifier, Predictions
else:

    def __getattr__(name: str) -> object:
        """Import on first use, so that the command line can set numpy up before it loads."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from edgefs import classifier

        return getattr(classifier, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
