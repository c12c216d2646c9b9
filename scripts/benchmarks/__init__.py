"""The benchmarks behind scripts/bench, and the soak behind scripts/soak."""
