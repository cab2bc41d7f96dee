#ifndef WALKER_H
#define WALKER_H
#include <Arduino.h>

class Walker {
 public:
  Walker(int x, int y) : x(x), y(y), d(0) {}
  int nextX();
  int nextY();
  void turnLeft();
  void advance();

 private:
  int x, y, d;
};
#endif
