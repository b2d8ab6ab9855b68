/* The names are given here, since the C library's headers may define these functions inline. */
fstatat = StatAt;
fstatat64 = StatAt;
lstat = StatLink;
lstat64 = StatLink;
stat = Stat;
stat64 = Stat;

VERSION { { global: fstatat*; lstat*; stat*; local: *; }; }
