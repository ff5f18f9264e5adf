"""What people said: storing, recalling and forgetting it."""
