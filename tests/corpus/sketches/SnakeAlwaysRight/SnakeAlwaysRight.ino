#include "SnakeHID.h"

SnakeHID snake;

void setup() { snake.begin(); }

void loop() {
  uint8_t buf[16];
  if (snake.available()) {
    snake.recv(buf, 16);
    if (buf[0] <= SnakeHID::CMD_TICK) snake.sendDir(1, 0);
  }
}
