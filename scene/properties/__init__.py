"""The settings that Trunnion keeps on objects, bones and scenes."""
