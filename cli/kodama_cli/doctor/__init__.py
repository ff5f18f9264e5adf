"""`kodama doctor`: one check for each link between a person and a reply."""
