MazeHID maze;  // HERE

void setup() { maze.begin(); }
void loop() {}
