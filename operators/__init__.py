"""Buttons: each polls, calls `api` and reports."""
