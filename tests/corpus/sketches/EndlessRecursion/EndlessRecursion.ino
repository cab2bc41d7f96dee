#include "MazeHID.h"

MazeHID maze;

int count(int x, int y) { return x > 15 ? 0 : count(x, y + 1) * 2 - count(x + 1, y); }  // HERE

void solve(int x, int y) {
  maze.moveTo(count(x, y), y);
}

void setup() {
  maze.begin();
}

void loop() {
  if (maze.available()) {
    uint8_t buf[16];
    maze.recv(buf, 16);
    if (buf[0] == MazeHID::CMD_START) {
      solve(buf[1], buf[2]);
      maze.sendSolved();
    }
  }
}
