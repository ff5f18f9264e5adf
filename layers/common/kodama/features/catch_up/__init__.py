"""“What did I miss?”: a digest of a room since the asker last spoke."""
