"""Few-shot text classification on the device."""

from edgefs.classifier import Classifier, Predictions
from edgefs.errors import EdgefsError

__all__ = ["Classifier", "EdgefsError", "Predictions"]
