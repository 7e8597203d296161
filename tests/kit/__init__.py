"""What the end-to-end tests, the demo and the benchmarks share. See docs/testing.md."""
