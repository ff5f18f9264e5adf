"""Counts requests, bytes and tokens, for tests/test_request_counts.py and the benchmarks of speed and cost."""
