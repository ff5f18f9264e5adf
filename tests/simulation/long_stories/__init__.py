"""Weeks in one household, with a model that rewords: is what was forgotten gone, and everything else still there?"""
