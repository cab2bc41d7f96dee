// The Maze page's protocol. A sketch that brings no MazeHID.h of its own is given this one.
#pragma once

#include <Arduino.h>
#include <WebHID.h>

class MazeHID {
public:
    static constexpr uint8_t CMD_START = 0x01;      // from the page: x, y
    static constexpr uint8_t CMD_RESULT = 0x02;     // from the page: one of RESULT_*
    static constexpr uint8_t CMD_MAZE_SIZE = 0x03;  // from the page: width, height
    static constexpr uint8_t CMD_GOAL = 0x04;       // from the page: x, y
    static constexpr uint8_t CMD_RESET = 0x05;      // from the page
    static constexpr uint8_t CMD_MOVE = 0x10;       // to the page: x, y
    static constexpr uint8_t CMD_SENSE = 0x11;      // to the page: x, y
    static constexpr uint8_t CMD_SOLVED = 0x12;     // to the page
    static constexpr uint8_t CMD_READY = 0x14;      // to the page

    static constexpr uint8_t RESULT_OPEN = 0;
    static constexpr uint8_t RESULT_WALL = 1;
    static constexpr uint8_t RESULT_GOAL = 2;
    static constexpr uint8_t RESULT_START = 3;
    static constexpr uint8_t RESULT_OUT = 4;

    void begin() {
        WebHID.begin();
        delay(ENUMERATION_MS);
        WebHID.send(CMD_READY);
    }

    bool available() { return WebHID.available(); }
    void recv(uint8_t* report, uint8_t size) { WebHID.recv(report, size); }

    // Both wait for the page, and return one of RESULT_*.
    uint8_t sense(uint8_t x, uint8_t y) { return ask(CMD_SENSE, x, y); }
    uint8_t moveTo(uint8_t x, uint8_t y) { return ask(CMD_MOVE, x, y); }

    void sendSolved() { WebHID.send(CMD_SOLVED); }

private:
    // The same pauses as in the Lab's header, so that latencies do not depend on whose is used.
    static constexpr uint32_t ENUMERATION_MS = 2000;
    static constexpr uint32_t ROUND_TRIP_MS = 15;

    uint8_t ask(uint8_t command, uint8_t x, uint8_t y) {
        WebHID.send(command, x, y);
        delay(ROUND_TRIP_MS);
        while (!available()) {
        }
        uint8_t reply[2];
        recv(reply, sizeof reply);
        return reply[1];
    }
};
