"""The chat commands that belong to no other subject. kodama.commands lists them all."""
