"""The Trunnion tab of the 3D View sidebar."""
