"""Pictures and HTML pages. They need the ``vision`` extra."""
