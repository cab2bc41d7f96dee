#include "MazeHID.h"

MazeHID maze;

// 右手法　（コメントの中の全角スペースは問題ない）
const int8_t 横[] PROGMEM = {1, 0, -1, 0};
const int8_t 縦[] PROGMEM = {0, 1, 0, -1};

void solve(int x, int y) {
  int 向き = 0;
  while (!進む(x, y, 向き)) {}
  printf("ゴール　した\n");
}

bool 進む(int &x, int &y, int &向き) {
  int r = maze.moveTo(x + 横[向き], y + 縦[向き]);
  if (r == 1 || r == 4) {
    向き = (向き + 3) & 3;
  } else {
    x += 横[向き];
    y += 縦[向き];
    向き = (向き + 1) & 3;
  }
  return r == 2;
}

void setup() {
  maze.begin();
}

void loop() {
  if (maze.available()) {
    uint8_t buf[16];
    maze.recv(buf, 16);
    if (buf[0] == MazeHID::CMD_START) {
      solve(buf[1], buf[2]);
      maze.sendSolved();
    }
  }
}
