#include "MazeHID.h"

MazeHID maze;

void setup() { maze.begin(); }

void Loop() {  // HERE
  maze.sendSolved();
}
