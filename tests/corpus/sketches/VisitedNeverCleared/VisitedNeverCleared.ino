#include "MazeHID.h"

MazeHID maze;
int dx[4] = {1, 0, -1, 0};
int dy[4] = {0, 1, 0, -1};
bool seen[17][17];

bool solve(int x, int y) {
  seen[y][x] = true;
  for (int d = 0; d < 4; d++) {
    int nx = x + dx[d], ny = y + dy[d];
    if (nx < 0 || ny < 0 || seen[ny][nx]) continue;
    int r = maze.moveTo(nx, ny);
    if (r == MazeHID::RESULT_GOAL) return true;
    if (r != MazeHID::RESULT_OPEN) continue;
    if (solve(nx, ny)) return true;
    maze.moveTo(x, y);
  }
  return false;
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
