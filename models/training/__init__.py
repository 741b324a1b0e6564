"""Trains and scores the networks that phosnav ships."""
