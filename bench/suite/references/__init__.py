"""Answers to the questions of `inputs.far` that owe nothing to kstep, each with its own error."""
