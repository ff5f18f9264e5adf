"""From the markup that apps write to the words that the person wrote."""
