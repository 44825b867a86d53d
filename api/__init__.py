"""The scripting interface: all that a button can do."""
