"""What builds rigs and keys from files and from Blender's own physics."""
