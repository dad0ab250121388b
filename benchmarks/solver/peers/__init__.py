"""Other people's solvers, one module each, and the models that they need."""
