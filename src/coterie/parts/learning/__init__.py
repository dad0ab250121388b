"""From boxed photos to a model: patches, then parts, then classifiers, then a star."""
