"""One blueprint for each page. A GET renders the page; a POST returns an `Answer` to its form."""
