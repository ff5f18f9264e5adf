"""One blueprint a page. A GET draws; a POST answers its form with one of `answers`."""
