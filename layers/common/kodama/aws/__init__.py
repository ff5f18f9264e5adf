"""The AWS edge: thin wrappers that speak the product's types and errors."""
