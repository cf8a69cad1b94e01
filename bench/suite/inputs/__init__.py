"""Seeded generators. Each takes the path to write as its first argument."""
