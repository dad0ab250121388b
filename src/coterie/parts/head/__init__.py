"""The head: a small convolutional network that scores, names and boxes objects."""
