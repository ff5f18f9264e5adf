"""Everything that an owner has in the table and the bucket, as plain data. Export and erasure share it."""
