#include "MazeHID.h"

MazeHID maze;

bool tryMove(int x, int y) {
  maze.moveTo(x, y);
}  // HERE

void setup() {
  maze.begin();
}

void loop() {
  if (maze.available()) {
    uint8_t buf[16];
    maze.recv(buf, 16);
    if (buf[0] == MazeHID::CMD_START) {
      tryMove(0, 1);
      tryMove(0, 2);
      maze.sendSolved();
    }
  }
}
