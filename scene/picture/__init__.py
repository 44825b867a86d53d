"""Flat tyres, marks and a rough road. Surface: `showing`."""
