"""Fit the passage graph and the output layer over an encoder that is already trained."""
