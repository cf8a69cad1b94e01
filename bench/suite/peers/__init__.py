"""The other tools. Each function times one job and returns its answer."""
