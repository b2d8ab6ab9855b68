import binascii as _binascii

IOError = OSError
EnvironmentError = OSError
# Monty cannot define an exception, so these two borrow classes that it never raises. The
# traceback gives the first its name back, and a closed pipe ends the program before the second.
EOFError = _binascii.Incomplete
BrokenPipeError = TimeoutError
