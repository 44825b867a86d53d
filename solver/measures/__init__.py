"""Numbers to read off a motion, whether it was simulated or animated."""
