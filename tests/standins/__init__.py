"""The stand-ins of `kodama demo`, with the parts that only tests use."""
