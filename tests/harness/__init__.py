"""Support code for the script tests. tests/README.md describes them."""
