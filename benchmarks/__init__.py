"""Timings of gelog beside its peers and floors. Run each as `python -m benchmarks.NAME`."""
