"""Explain transformer text classifiers.

The names in `__all__` are the public interface. Importing this package does not load torch.
"""

from sidu_core.api import explain, load_classifier
from sidu_core.errors import SiduError
from sidu_core.explanation import Explanation

__all__ = ["Explanation", "SiduError", "explain", "load_classifier"]
