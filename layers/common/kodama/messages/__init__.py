"""What arrives, what is said, and what a platform can do. The webhook uses this package, so it imports nothing."""
