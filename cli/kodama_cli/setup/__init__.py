"""`kodama setup`: connecting a stack to a model, LINE, Discord and web search."""
