// The board's small printf: d u x X c s, with a width and l. Any other letter prints as itself.
#include <Arduino.h>

#include "registers.h"

namespace {

// To `buffer` while it has room, or to the debug wire if there is none.
struct Output {
    char* buffer;
    size_t room;
    size_t length;

    void put(char letter) {
        if (!buffer) {
            if (room) MAILBOX(MAILBOX_PRINTF) = static_cast<uint8_t>(letter);
            length++;
        } else if (length + 1 < room) {
            buffer[length++] = letter;
        }
    }

    void put(const char* text, size_t width, char fill) {
        if (fill == '0' && *text == '-' && width) {
            put(*text++);
            width--;
        }
        for (size_t used = strlen(text); used < width; used++) put(fill);
        while (*text) put(*text++);
    }
};

int format(Output output, const char* pattern, va_list values) {
    for (; *pattern; pattern++) {
        if (*pattern != '%') {
            output.put(*pattern);
            continue;
        }
        const char fill = *++pattern == '0' ? '0' : ' ';
        size_t width = 0;
        while (*pattern >= '0' && *pattern <= '9') width = width * 10 + *pattern++ - '0';
        if (*pattern == 'l') pattern++;
        const char kind = *pattern;
        if (!kind) break;
        char field[sizeof "-2147483648"];
        if (kind == 'd') {
            output.put(ltoa(va_arg(values, long), field, 10), width, fill);
        } else if (kind == 'u' || kind == 'x' || kind == 'X') {
            ultoa(va_arg(values, unsigned long), field, kind == 'u' ? 10 : 16);
            for (char* digit = field; kind == 'X' && *digit; digit++) {
                if (*digit >= 'a') *digit += 'A' - 'a';
            }
            output.put(field, width, fill);
        } else if (kind == 's') {
            output.put(va_arg(values, const char*), width, ' ');
        } else {
            output.put(kind == 'c' ? va_arg(values, int) : kind);
        }
    }
    if (output.buffer) output.buffer[output.length] = '\0';
    return output.length;
}

}  // namespace

REPLACEABLE int vprintf(const char* pattern, va_list values) {
    return format({nullptr, SIZE_MAX, 0}, pattern, values);
}

int __hil_vsnprintf(char* buffer, size_t size, const char* pattern, va_list values) {
    return format({size ? buffer : nullptr, buffer ? size : 0, 0}, pattern, values);
}

REPLACEABLE int printf(const char* pattern, ...) {
    va_list values;
    va_start(values, pattern);
    const int length = vprintf(pattern, values);
    va_end(values);
    return length;
}

REPLACEABLE int snprintf(char* buffer, size_t size, const char* pattern, ...) {
    va_list values;
    va_start(values, pattern);
    const int length = __hil_vsnprintf(buffer, size, pattern, values);
    va_end(values);
    return length;
}

REPLACEABLE int sprintf(char* buffer, const char* pattern, ...) {
    va_list values;
    va_start(values, pattern);
    const int length = __hil_vsnprintf(buffer, SIZE_MAX, pattern, values);
    va_end(values);
    return length;
}

REPLACEABLE int putchar(int letter) {
    MAILBOX(MAILBOX_PRINTF) = static_cast<uint8_t>(letter);
    return letter;
}

REPLACEABLE int puts(const char* text) {
    while (*text) putchar(*text++);
    return putchar('\n');
}
