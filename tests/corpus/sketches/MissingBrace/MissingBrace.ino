#include "MazeHID.h"

MazeHID maze;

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

void solve(int x, int y) {
  for (int i = 0; i < 4; i++) {
    if (isOpen(x + i, y)) {  // HERE
      maze.moveTo(x + i, y);
  }
}

bool isOpen(int x, int y) {
  return maze.sense(x, y) == MazeHID::RESULT_OPEN;
}
