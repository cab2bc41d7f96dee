#include "MazeHID.h"

MazeHID maze;
uint8_t visits[16][16];

bool isNew(uint8_t x, uint8_t y) {
  return visits[y][x]++ == 0;  // HERE
}

void solve(int x, int y) {
  // y - 1 is 255 as a uint8_t
  if (isNew(x, y - 1)) maze.moveTo(x, y - 1);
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
