#include "MazeHID.h"

MazeHID maze;

float distance(int x, int y) {
  return sqrt(sq(15 - x) + sq(10 - y));  // HERE
}

void solve(int x, int y) {
  if (distance(x + 1, y) < distance(x, y + 1)) maze.moveTo(x + 1, y);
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
