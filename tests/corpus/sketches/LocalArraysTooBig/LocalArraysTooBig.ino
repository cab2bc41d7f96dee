#include "MazeHID.h"

MazeHID maze;

void solve(int x, int y) {
  search(x, y);
  search(y, x);
}

void search(int x, int y) {  // HERE
  int cost[16][16], parent[16][16];
  for (int i = 0; i < 256; i++) cost[i / 16][i % 16] = parent[i % 16][i / 16] = maze.sense(x, i);
  maze.moveTo(cost[x][y], parent[x][y]);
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
