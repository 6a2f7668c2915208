"""Exact optimizations, which change no result. A reader may skip them all.

Each is a filter or a cache around plain code, and says which call to delete to do without it.
docs/benchmarks.md has what each one gains.
"""
