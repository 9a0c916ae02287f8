"""Where pictures come from: photographs, recordings, streams and cameras."""

import os

# With hardware transforms, Windows takes from 10 to 90 s to open many webcams. It must be set before the first opens.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
# Linux would wait 10 s for each picture from a hung camera.
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")
