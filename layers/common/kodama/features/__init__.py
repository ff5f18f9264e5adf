"""One folder for each thing that a person can do. Features never import each other."""
