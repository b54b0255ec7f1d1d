"""OpenCV, held to one thread: workers already run one photo to a core."""

from typing import Any

import cv2 as _cv2

_cv2.setNumThreads(1)

# OpenCV's stubs reject plain NumPy arrays and tuples that it accepts.
cv2: Any = _cv2
MAJOR_VERSION = int(cv2.__version__.partition(".")[0])
