"""From the bare meshes of an assembly to its joints. Surface: `reasoning`, `links` and `sizing`."""
