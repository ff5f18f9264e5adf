"""`kodama demo`: signed requests through the real handlers, against the stand-ins and a scripted model."""
