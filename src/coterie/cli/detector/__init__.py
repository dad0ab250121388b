"""The detector's commands: ``learn``, ``detect``, ``evaluate`` and ``demo``."""
