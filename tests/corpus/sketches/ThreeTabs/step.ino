bool step(Walker &me) {
  int r = maze.moveTo(me.nextX(), me.nextY());
  if (r == MazeHID::RESULT_WALL || r == MazeHID::RESULT_OUT) me.turnLeft();
  else me.advance();
  return r == MazeHID::RESULT_GOAL;
}
