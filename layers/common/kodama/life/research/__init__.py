"""Want, plan, act. Code runs the loop and picks what it starts from; the model only fills in the words."""
