"""Coterie beside its peers. Each benchmark is a package that takes the data folder."""
