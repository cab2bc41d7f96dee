#pragma once

#include <stddef.h>

__BEGIN_DECLS

// The compiler works this out in place.
int isdigit(int);

// As on the board, these are declared but do not link.
int isalnum(int), isalpha(int), islower(int), isprint(int), ispunct(int), isspace(int);
int isupper(int), isxdigit(int), tolower(int), toupper(int);

__END_DECLS
