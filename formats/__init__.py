"""Files that Trunnion reads and writes."""
