#include "MazeHID.h"

MazeHID maze;

void setup() {}

void loop() {
  while (!maze.available()) {}  // HERE
  maze.sendSolved();
}
