"""Mechanisms and their motion, with no Blender in sight."""

import time

LOADED_AT = time.time()  # source files that are newer may not be the code that is running
