"""Files that put boxes on images. These modules need the ``vision`` extra."""
