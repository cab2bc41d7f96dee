// The Snake page's protocol. A sketch that brings no SnakeHID.h of its own is given this one.
#pragma once

#include <Arduino.h>
#include <WebHID.h>

class SnakeHID {
public:
    static constexpr uint8_t CMD_START = 0x01;  // from the page: x, y
    static constexpr uint8_t CMD_TICK = 0x02;   // from the page: the head's x, y after its move
    static constexpr uint8_t CMD_ROCK = 0x03;   // from the page: x, y
    static constexpr uint8_t CMD_RESET = 0x05;  // from the page
    static constexpr uint8_t CMD_DIR = 0x10;    // to the page: dx, dy
    static constexpr uint8_t CMD_READY = 0x14;  // to the page

    void begin() {
        WebHID.begin();
        delay(ENUMERATION_MS);
        WebHID.send(CMD_READY);
    }

    bool available() { return WebHID.available(); }
    void recv(uint8_t* report, uint8_t size) { WebHID.recv(report, size); }

    // Answer START and every TICK. Right is (1, 0) and down is (0, 1).
    void sendDir(int8_t dx, int8_t dy) { WebHID.send(CMD_DIR, dx, dy); }

private:
    static constexpr uint32_t ENUMERATION_MS = 2000;
};
