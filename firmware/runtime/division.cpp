// Division for builds with zig. Its own routines take up to ten times as long on this chip as
// those of the board's libgcc, which would make a sketch too slow here that is not there.
#ifdef __clang__

#include <stdint.h>

namespace {

struct Division {
    uint32_t quotient, remainder;
};

// As with libgcc, dividing by zero gives all ones, and leaves the dividend.
__attribute__((always_inline)) inline Division divide(uint32_t rest, uint32_t divisor) {
    if (!divisor) return {UINT32_MAX, rest};
    uint32_t place = 1, quotient = 0;
    for (const uint32_t half = rest >> 1; divisor <= half; divisor <<= 1) place <<= 1;
    for (; place; place >>= 1, divisor >>= 1) {
        if (rest >= divisor) rest -= divisor, quotient |= place;
    }
    return {quotient, rest};
}

constexpr uint32_t magnitude(int32_t value) {
    return value < 0 ? -static_cast<uint32_t>(value) : value;
}

// IEEE 754, rounding to nearest and ties to even.
template <class Bits, int FRACTION, int TOP_EXPONENT>
__attribute__((always_inline)) inline Bits divideFloats(Bits a, Bits b) {
    constexpr Bits ONE = Bits(1) << FRACTION, INFINITE = ONE * TOP_EXPONENT, SIGN = INFINITE + ONE;
    const Bits sign = (a ^ b) & SIGN;
    a &= ~SIGN, b &= ~SIGN;
    const bool undefined = a > INFINITE || b > INFINITE || (a == b && (!a || a == INFINITE));
    if (undefined) return INFINITE | ONE / 2;
    if (!b || a == INFINITE) return sign | INFINITE;
    if (!a || b == INFINITE) return sign;

    const auto takeExponent = [](Bits& number) {
        int exponent = number >> FRACTION;
        if (exponent) number = (number & (ONE - 1)) | ONE;
        else for (exponent = 1; number < ONE; number <<= 1) exponent--;
        return exponent;
    };
    int exponent = takeExponent(a) - takeExponent(b) + TOP_EXPONENT / 2;
    if (a < b) a <<= 1, exponent--;
    if (exponent >= TOP_EXPONENT) return sign | INFINITE;

    // One bit more than is kept, to round by. A subnormal result keeps fewer.
    int bits = FRACTION + 2;
    if (exponent < 1) bits += exponent - 1, exponent = 1;
    Bits quotient = 0;
    for (; bits > 0; bits--, a <<= 1) {
        quotient <<= 1;
        if (a >= b) a -= b, quotient |= 1;
    }
    const bool roundUp = quotient & 1 && (a || quotient & 2);
    // The quotient's leading 1 adds the last step to the exponent.
    return sign | ((Bits(exponent - 1) << FRACTION) + (quotient >> 1) + roundUp);
}

}  // namespace

extern "C" {

uint32_t __udivsi3(uint32_t a, uint32_t b) { return divide(a, b).quotient; }

uint32_t __umodsi3(uint32_t a, uint32_t b) { return divide(a, b).remainder; }

int32_t __divsi3(int32_t a, int32_t b) {
    const uint32_t quotient = divide(magnitude(a), magnitude(b)).quotient;
    return b && (a ^ b) < 0 ? -quotient : quotient;
}

int32_t __modsi3(int32_t a, int32_t b) {
    const uint32_t remainder = divide(magnitude(a), magnitude(b)).remainder;
    return a < 0 ? -remainder : remainder;
}

// With no floating-point registers, a float is passed just as its bits are.
uint32_t __divsf3(uint32_t a, uint32_t b) { return divideFloats<uint32_t, 23, 0xFF>(a, b); }

uint64_t __divdf3(uint64_t a, uint64_t b) { return divideFloats<uint64_t, 52, 0x7FF>(a, b); }

}  // extern "C"

#endif
