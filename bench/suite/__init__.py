"""Measures kstep beside other tools. Start it with `bench/run`."""
