owner = "docs"
