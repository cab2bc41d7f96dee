#pragma once

#include <stdarg.h>
#include <stddef.h>

#define EOF (-1)

__BEGIN_DECLS

int printf(const char*, ...);
int putchar(int);
int puts(const char*);
int snprintf(char*, size_t, const char*, ...);
int sprintf(char*, const char*, ...);
int vprintf(const char*, va_list);

// As on the board, these are declared but do not link.
int getchar(void);
int scanf(const char*, ...);
int sscanf(const char*, const char*, ...);
int vsnprintf(char*, size_t, const char*, va_list);
int vsprintf(char*, const char*, va_list);

__END_DECLS
