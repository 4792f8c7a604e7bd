"""Numerical methods that SciPy lacks. A check may share a quadrature or a search, but never the road to a result."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
