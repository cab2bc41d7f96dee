// The board links no libm. A call works only where the compiler can do without one: fabs(), or
// a function of constants.
#pragma once

#include <stdlib.h>

#define M_E 2.718281828459045
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_SQRT2 1.4142135623730951
#define HUGE_VAL __builtin_huge_val()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define isfinite(value) __builtin_isfinite((double)(value))
#define isinf(value) __builtin_isinf((double)(value))
#define isnan(value) __builtin_isnan((double)(value))

__BEGIN_DECLS

double acos(double), asin(double), atan(double), atan2(double, double), cbrt(double);
double ceil(double), copysign(double, double), cos(double), cosh(double), exp(double);
double exp2(double), fabs(double), floor(double), fmax(double, double), fmin(double, double);
double fmod(double, double), hypot(double, double), log(double), log10(double), log2(double);
double pow(double, double), round(double), sin(double), sinh(double), sqrt(double);
double tan(double), tanh(double), trunc(double);

float acosf(float), asinf(float), atanf(float), atan2f(float, float), ceilf(float);
float copysignf(float, float), cosf(float), expf(float), fabsf(float), floorf(float);
float fmaxf(float, float), fminf(float, float), fmodf(float, float), hypotf(float, float);
float logf(float), log10f(float), log2f(float), powf(float, float), roundf(float), sinf(float);
float sqrtf(float), tanf(float), truncf(float);

long lround(double), lroundf(float);

__END_DECLS
