#include "MazeHID.h"

MazeHID maze;

struct Pos {
  int x, y;
};

void setup() {
  maze.begin();
}

void loop() {
  if (maze.available()) {
    uint8_t buf[16];
    maze.recv(buf, 16);
    if (buf[0] == MazeHID::CMD_START) {
      Pos start = {buf[1], buf[2]};
      walk(start);
      maze.sendSolved();
    }
  }
}

enum Dir { EAST, SOUTH, WEST, NORTH };

void walk(Pos &me) {
  Dir dir = EAST;
  for (;;) {
    Pos next = ahead(me, dir);
    byte answer = maze.moveTo(next.x, next.y);
    if (answer == maze.RESULT_GOAL) break;
    if (oneOf(answer, maze.RESULT_WALL, maze.RESULT_OUT)) {
      dir = turn(dir, 3);
    } else {
      me = next;
      dir = turn(dir);
    }
  }
}

Dir turn(Dir dir, int quarters = 1) { return (Dir)((dir + quarters) % 4); }

Pos ahead(const Pos &p, Dir dir) {
  return {p.x + (dir == EAST) - (dir == WEST), p.y + (dir == SOUTH) - (dir == NORTH)};
}

template <typename T>
boolean oneOf(T value, T a, T b) { return value == a || value == b; }
