// B0, B1, B00 and so on to B11111111.
#pragma once

#define __HIL_BITS_1(bits) B##bits = 0b##bits,
#define __HIL_BITS_2(bits) __HIL_BITS_1(bits) __HIL_BITS_1(bits##0) __HIL_BITS_1(bits##1)
#define __HIL_BITS_3(bits) __HIL_BITS_1(bits) __HIL_BITS_2(bits##0) __HIL_BITS_2(bits##1)
#define __HIL_BITS_4(bits) __HIL_BITS_1(bits) __HIL_BITS_3(bits##0) __HIL_BITS_3(bits##1)
#define __HIL_BITS_5(bits) __HIL_BITS_1(bits) __HIL_BITS_4(bits##0) __HIL_BITS_4(bits##1)
#define __HIL_BITS_6(bits) __HIL_BITS_1(bits) __HIL_BITS_5(bits##0) __HIL_BITS_5(bits##1)
#define __HIL_BITS_7(bits) __HIL_BITS_1(bits) __HIL_BITS_6(bits##0) __HIL_BITS_6(bits##1)
#define __HIL_BITS_8(bits) __HIL_BITS_1(bits) __HIL_BITS_7(bits##0) __HIL_BITS_7(bits##1)

enum { __HIL_BITS_8(0) __HIL_BITS_8(1) };
