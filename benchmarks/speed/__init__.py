"""The parts of everything.py, each with a `measure(options, scratch)`, and what they generate."""
