"""The endings of photos' names, for code that must not load the ``vision`` extra to ask."""

UNREAD = (".heic", ".heif", ".jxl")
"""Photos that Pillow alone cannot read. They count as images, so that the user is told."""
SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".jpe", ".png", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".gif"),
    *(".jp2", ".ppm", ".pgm", ".pbm", ".pnm", *UNREAD),
)
