// The search.
int steps = 0;  // HERE

void solve(int x, int y) { steps++; }
