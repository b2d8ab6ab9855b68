"""Packs a build as wheels, an npm package, an archive and an image."""
