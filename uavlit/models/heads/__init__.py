"""From a backbone's features to boxes, and the losses that train them."""
