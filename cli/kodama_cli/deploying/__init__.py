"""`kodama deploy`: from a clone and an AWS sign-in to a running stack."""
