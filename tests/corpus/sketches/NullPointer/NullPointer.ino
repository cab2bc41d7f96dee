#include "MazeHID.h"

MazeHID maze;

struct Node {
  int x, y;
  Node *parent;
};
Node nodes[8];

void solve(int x, int y) {
  nodes[y].x = x;
  Node *node = &nodes[maze.sense(x, y)];
  node->parent->y = y;  // HERE
  maze.moveTo(nodes[x].x, nodes[x].parent == node);
  nodes[y].parent = node;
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
