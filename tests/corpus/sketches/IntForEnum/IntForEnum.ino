#include "MazeHID.h"

MazeHID maze;
int dx[4] = {1, 0, -1, 0};
int dy[4] = {0, 1, 0, -1};

enum Answer { OPEN, WALL, GOAL, START, OUT };

void solve(int x, int y) {
  int d = 0;
  while (true) {
    Answer r = maze.moveTo(x + dx[d], y + dy[d]);  // HERE under zig
    if (r == GOAL) return;
    if (r == WALL || r == OUT) d += 3;
    else x += dx[d], y += dy[d], d += 1;
    d %= 4;
  }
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
