void solve(int x, int y) {
  Walker me(x, y);
  while (!step(me)) {}
}
