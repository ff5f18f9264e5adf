"""As much of each AWS service as Kodama uses. A method is an operation: it takes the request and returns the answer."""
