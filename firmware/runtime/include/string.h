#pragma once

#include <stddef.h>

__BEGIN_DECLS

void* memchr(const void*, int, size_t);
int memcmp(const void*, const void*, size_t);
void* memcpy(void*, const void*, size_t);
void* memmove(void*, const void*, size_t);
void* memset(void*, int, size_t);
char* strchr(const char*, int);
int strcmp(const char*, const char*);
char* strcpy(char*, const char*);
size_t strlen(const char*);
int strncmp(const char*, const char*, size_t);
char* strncpy(char*, const char*, size_t);
size_t strnlen(const char*, size_t);
char* strrchr(const char*, int);
char* strstr(const char*, const char*);

// As on the board, these are declared but do not link.
int strcasecmp(const char*, const char*);
char* strcat(char*, const char*);
size_t strcspn(const char*, const char*);
char* strdup(const char*);
char* strncat(char*, const char*, size_t);
size_t strspn(const char*, const char*);
char* strtok(char*, const char*);

__END_DECLS
