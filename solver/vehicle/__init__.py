"""Terrain, tyres, air and drivers."""
