/* The names are given here, since the C library's headers may define these functions inline. */
fstat = StatOpenFile;
fstat64 = StatOpenFile;
fstatat = StatAt;
fstatat64 = StatAt;
lstat = StatLink;
lstat64 = StatLink;
stat = Stat;
stat64 = Stat;

/* Only warm.so has an fopen. Its copy of the C++ library must not stand in for the one that a
   Python package loads. */
VERSION { { global: fopen*; fstat*; lstat*; stat*; local: *; }; }
