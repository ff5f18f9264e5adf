"""Forgetting, expiry and erasure: removing words together with everything that was written from them."""
