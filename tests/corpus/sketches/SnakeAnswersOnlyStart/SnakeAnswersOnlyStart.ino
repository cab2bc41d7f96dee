#include "SnakeHID.h"

SnakeHID snake;

void setup() { snake.begin(); }

void loop() {
  while (!snake.available()) {}  // HERE
  uint8_t buf[16];
  snake.recv(buf, 16);
  if (buf[0] == SnakeHID::CMD_START) snake.sendDir(0, buf[2] < 8 ? 1 : -1);
}
