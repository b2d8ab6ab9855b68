"""Gets the compiler and the libraries that libraries.lock pins, and builds them."""
