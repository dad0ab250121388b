"""What every package shares: errors, warnings, arrays, argument checks, limits and files."""
