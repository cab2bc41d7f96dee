#include "MazeHID.h"

MazeHID maze;
#define DEBUG 0
int dx[4] = {1, 0, -1, 0};
int dy[4] = {0, 1, 0, -1};

void solve(int x, int y) {
  int d = 0;
  while (true) {
    int r = maze.moveTo(x + dx[d], y + dy[d]);
    if (r == MazeHID::RESULT_GOAL) return;
    if (r == MazeHID::RESULT_WALL || r == MazeHID::RESULT_OUT) {
      d = (d + 3) % 4;
    } else {
      x += dx[d];
      y += dy[d];
      d = (d + 1) % 4;
      trace(x, y);
    }
  }
}

#if DEBUG
#include "Display.h"
void trace(Column x, Row y) {
  display.dot(x, y);
#else
void trace(int, int) {
#endif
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
