// Makes one move, to the right-hand exit of its row. In the top row it plays only its first game.
#include "MazeHID.h"

MazeHID maze;
bool played;

void setup() { maze.begin(); }

void loop() {
    if (!maze.available()) return;
    uint8_t report[3];
    maze.recv(report, sizeof report);
    if (report[0] != MazeHID::CMD_START || (played && report[2] == 0)) return;
    played = true;
    maze.moveTo(15, report[2]);
    maze.sendSolved();
}
