#include "MazeHID.h"

MazeHID maze;
uint8_t cells[256];

void solve(int x, int y) {
  for (uint8_t i = 0; i < 256; i++) cells[i] = x;  // HERE
  maze.moveTo(cells[y], y);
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
