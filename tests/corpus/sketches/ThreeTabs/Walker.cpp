#include "walker.h"

int Walker::nextX() { return x + (d == 0) - (d == 2); }
int Walker::nextY() { return y + (d == 1) - (d == 3); }
void Walker::turnLeft() { d = (d + 3) % 4; }
void Walker::advance() {
  x = nextX();
  y = nextY();
  d = (d + 1) % 4;
}
