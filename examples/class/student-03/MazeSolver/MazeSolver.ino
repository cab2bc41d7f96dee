// Depth first. It never clears `visited`, so only its first maze goes well.
#include "MazeHID.h"

MazeHID maze;
const int8_t DX[] = {1, 0, -1, 0};
const int8_t DY[] = {0, 1, 0, -1};

bool visited[16][16];
uint8_t trail[256];

void solve(uint8_t x, uint8_t y) {
    uint8_t depth = 0;
    while (true) {
        visited[y][x] = true;
        uint8_t way = 0;
        for (; way < 4; way++) {
            uint8_t nextX = x + DX[way], nextY = y + DY[way];
            if (nextX > 15 || nextY > 15 || visited[nextY][nextX]) continue;
            uint8_t found = maze.moveTo(nextX, nextY);
            if (found == MazeHID::RESULT_GOAL) return;
            if (found == MazeHID::RESULT_OPEN) break;
        }
        if (way < 4) {
            trail[depth++] = way;
            x += DX[way];
            y += DY[way];
        } else if (depth > 0) {
            way = trail[--depth];
            x -= DX[way];
            y -= DY[way];
            maze.moveTo(x, y);
        } else {
            return;
        }
    }
}

void setup() { maze.begin(); }

void loop() {
    if (!maze.available()) return;
    uint8_t report[16];
    maze.recv(report, sizeof report);
    if (report[0] == MazeHID::CMD_START) {
        solve(report[1], report[2]);
        maze.sendSolved();
    }
}
