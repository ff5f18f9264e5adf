"""One module for each `kodama` subcommand."""
