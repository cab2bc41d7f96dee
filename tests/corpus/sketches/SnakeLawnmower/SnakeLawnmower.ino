#include "SnakeHID.h"

SnakeHID snake;
boolean used[16][16];

void setup() { snake.begin(); }

void loop() {
  byte m[16];
  if (!snake.available()) return;
  snake.recv(m, 16);
  switch (m[0]) {
    case SnakeHID::CMD_RESET: memset(used, 0, 256); break;
    case SnakeHID::CMD_ROCK: used[m[1]][m[2]] = true; break;
    default: go(m[1], m[2]);
  }
}

// Follow one big loop: along the rows, and back up the first column.
void go(int x, int y) {
  used[x][y] = true;
  if (x == 0) snake.sendDir(y == 0, y == 0 ? 0 : -1);
  else if (y % 2 == 0) snake.sendDir(x < 15, x == 15);
  else if (x > 1 || y == 15) snake.sendDir(-1, 0);
  else snake.sendDir(0, 1);
}
