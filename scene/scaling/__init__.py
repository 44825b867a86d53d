"""Animation scaling in a scene: from the list's entries to the tracks that get keyed."""
