#include "MazeHID.h"

MazeHID maze;
int dx[4] = {1, 0, -1, 0};
int dy[4] = {0, 1, 0, -1};
bool seen[16][16];

void solve(int x, int y) {
  memset(seen, 0, sizeof(seen));
  randomSeed(analogRead(A0));
  explore(x, y);
}

bool explore(byte x, byte y) {
  seen[y][x] = true;
  byte first = random(4);
  for (byte i = 0; i < 4; i++) {
    int nx = x + dx[(first + i) % 4], ny = y + dy[(first + i) % 4];
    if (min(nx, ny) < 0 || max(nx, ny) > 15 || seen[ny][nx]) continue;
    byte r = maze.moveTo(nx, ny);
    if (r == MazeHID::RESULT_GOAL) return true;
    if (r != MazeHID::RESULT_OPEN) continue;
    if (explore(nx, ny)) return true;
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
