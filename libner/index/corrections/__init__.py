"""What corrections mean for names and mentions. `libner.index.curation` makes and undoes them."""
