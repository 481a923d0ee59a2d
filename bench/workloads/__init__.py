"""Generators of the inputs on which the speed targets are stated."""
