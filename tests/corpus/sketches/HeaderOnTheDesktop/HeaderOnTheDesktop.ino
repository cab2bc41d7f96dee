#include "C:\Users\me\Desktop\MazeHID.h"  // HERE

void setup() {}
void loop() {}
