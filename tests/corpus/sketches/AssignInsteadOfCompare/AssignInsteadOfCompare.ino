#include "MazeHID.h"

MazeHID maze;

void solve(int x, int y) {
  if (maze.sense(x, y + 1) = MazeHID::RESULT_OPEN) y++;  // HERE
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
