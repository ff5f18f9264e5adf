"""The `kodama` command: the local stack, importers and the owner's tools. Never shipped to Lambda."""
