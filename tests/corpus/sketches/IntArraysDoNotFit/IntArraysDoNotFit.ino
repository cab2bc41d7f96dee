#include "MazeHID.h"

MazeHID maze;
bool visited[16][16];
int cost[16][16];
int queue[256][2];  // HERE

void solve(int x, int y) {
  queue[x][0] = y;
  cost[x][y] = maze.sense(x, y);
  visited[x][y] = true;
  maze.moveTo(queue[y][0] + cost[y][x], visited[y][x]);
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
