"""The whole mechanism as plain data, its checks and its graph. Surface: every module."""
