# The load harness.
