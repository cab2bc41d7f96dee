#pragma once

#include <WString.h>
#include <stdint.h>

#define BIN 2
#define OCT 8
#define DEC 10
#define HEX 16

class Print {
public:
    virtual size_t write(uint8_t byte) = 0;
    virtual size_t write(const uint8_t* bytes, size_t size);
    virtual void flush() {}

    size_t write(const char* text, size_t size) {
        return write(reinterpret_cast<const uint8_t*>(text), size);
    }
    size_t write(const char* text) { return text ? write(text, strlen(text)) : 0; }

    size_t print(const char* text) { return write(text); }
    size_t print(const __FlashStringHelper* text) {
        return write(reinterpret_cast<const char*>(text));
    }
    size_t print(const String& text) { return write(text.c_str(), text.length()); }
    size_t print(char letter) { return write(static_cast<uint8_t>(letter)); }
    size_t print(unsigned char value, int base = DEC) { return print(value + 0UL, base); }
    size_t print(int value, int base = DEC) { return print(value + 0L, base); }
    size_t print(unsigned value, int base = DEC) { return print(value + 0UL, base); }
    size_t print(long value, int base = DEC);
    size_t print(unsigned long value, int base = DEC);
    size_t print(long long value, int base = DEC);
    size_t print(unsigned long long value, int base = DEC);
    size_t print(double value, int places = 2);

    size_t println() { return write("\r\n"); }

    size_t println(const String& text) {
        const size_t written = print(text);
        return written + println();
    }

    // By value: a reference to a class's constant would need a definition that it seldom has.
    template <class Value, class... Format>
    size_t println(Value value, Format... format) {
        const size_t written = print(value, format...);
        return written + println();
    }

    int printf(const char* pattern, ...);
};
