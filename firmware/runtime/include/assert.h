// As on the board, an assertion that could fail does not link.
#pragma once

#include <stddef.h>

__BEGIN_DECLS
void __assert_func(void);
__END_DECLS

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_func())
#endif
