// The UART. What is written is captured, and nothing ever arrives.
#pragma once

#include <Print.h>

#define SERIAL_8N1 0x02

class Stream : public Print {
public:
    virtual int available() = 0;
    virtual int read() = 0;
    virtual int peek() = 0;
    void setTimeout(unsigned long ms) {}
};

class HardwareSerial final : public Stream {
public:
    void begin(unsigned long baud, uint8_t framing = SERIAL_8N1) {}
    void end() {}
    operator bool() { return true; }

    int available() override { return 0; }
    int read() override { return -1; }
    int peek() override { return -1; }

    using Print::write;
    size_t write(uint8_t byte) override;
    size_t write(int byte) { return write(static_cast<uint8_t>(byte)); }
    size_t write(unsigned byte) { return write(static_cast<uint8_t>(byte)); }
    size_t write(long byte) { return write(static_cast<uint8_t>(byte)); }
    size_t write(unsigned long byte) { return write(static_cast<uint8_t>(byte)); }
};

extern HardwareSerial Serial;
#define Serial1 Serial
