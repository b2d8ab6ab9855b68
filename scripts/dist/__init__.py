"""Packs a build as wheels, an archive and an image."""
