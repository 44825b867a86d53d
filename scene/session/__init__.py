"""What goes on between operations: one timer, and the work that it does for each scene."""
