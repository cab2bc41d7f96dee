#include "MazeHID.h"

MazeHID maze;

struct Node {
  int x, y;
  Node *next;
};
Node *head;

void solve(int x, int y) {
  for (int i = 0; i < 225; i++) {
    head = new Node{i % 15, i / 15, head};  // HERE
  }
  maze.moveTo(head->next->x, head->next->y);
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
