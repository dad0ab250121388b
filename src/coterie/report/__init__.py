"""Pictures and HTML pages. All but the page about a selection need the ``vision`` extra."""
