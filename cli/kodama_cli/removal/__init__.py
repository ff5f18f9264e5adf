"""`kodama remove`: taking a deployed stack away, and its data if the owner says so."""
