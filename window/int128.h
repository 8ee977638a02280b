/* The 128-bit integers of GCC and Clang. */
#ifndef WINDOW_INT128_H
#define WINDOW_INT128_H

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

#endif
