#pragma once

#include <limits.h>
#include <stddef.h>

#define RAND_MAX 0x7fffffff
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define alloca __builtin_alloca

__BEGIN_DECLS

void* malloc(size_t);
void* calloc(size_t, size_t);
void* realloc(void*, size_t);
void free(void*);

char* itoa(int, char*, int);
char* utoa(unsigned, char*, int);
char* ltoa(long, char*, int);
char* ultoa(unsigned long, char*, int);
char* dtostrf(double, signed char, unsigned char, char*);

// The compiler works these out in place.
int abs(int);
long labs(long);
long long llabs(long long);

// As on the board, these are declared but do not link.
void abort(void);
double atof(const char*);
int atoi(const char*);
long atol(const char*);
void* bsearch(const void*, const void*, size_t, size_t, int (*)(const void*, const void*));
void exit(int);
void qsort(void*, size_t, size_t, int (*)(const void*, const void*));
int rand(void);
long random(void);
void srand(unsigned);
void srandom(unsigned);
double strtod(const char*, char**);
long strtol(const char*, char**, int);
unsigned long strtoul(const char*, char**, int);

__END_DECLS

#ifdef __cplusplus
template <class Number>
constexpr auto abs(Number value) -> decltype(-value) {
    return value < 0 ? -value : value;
}
#endif
