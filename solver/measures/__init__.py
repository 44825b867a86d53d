"""Numbers to read off a motion, whether simulated or animated. Surface: every module."""
