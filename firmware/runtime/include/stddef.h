#pragma once

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

#define offsetof(type, member) __builtin_offsetof(type, member)

#ifdef __cplusplus
#define NULL __null
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
typedef decltype(nullptr) nullptr_t;
#else
#define NULL ((void*)0)
#define __BEGIN_DECLS
#define __END_DECLS
#endif
