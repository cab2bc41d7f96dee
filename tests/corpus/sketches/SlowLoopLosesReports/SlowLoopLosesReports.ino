#include "MazeHID.h"

MazeHID maze;
int width;

void setup() { maze.begin(); }

void loop() {
  delay(50);
  if (!maze.available()) return;
  uint8_t buf[16];
  maze.recv(buf, 16);
  if (buf[0] == MazeHID::CMD_MAZE_SIZE) width = buf[1];
  if (buf[0] == MazeHID::CMD_START) {
    for (int x = 1; x < width; x++) maze.moveTo(x, 0);
    maze.sendSolved();
  }
}
