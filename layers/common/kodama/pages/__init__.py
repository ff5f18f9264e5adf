"""The web pages, as a Flask application. Whoever serves it decides who gets in."""
