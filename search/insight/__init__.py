"""What the results of a search say about its space, whichever strategy found them."""
