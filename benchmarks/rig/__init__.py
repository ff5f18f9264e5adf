"""What the benchmarks of speed and cost share with tests/test_request_counts.py."""
