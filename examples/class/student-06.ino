/* The same code as student-02, with other comments and spacing. */
#include "MazeHID.h"

MazeHID maze;
const int8_t DX[] = {1, 0, -1, 0};
const int8_t DY[] = {0, 1, 0, -1};

void solve(uint8_t x, uint8_t y) {
	uint8_t facing = 0;
	while (true) {
		uint8_t found = maze.moveTo(x + DX[facing], y + DY[facing]);
		if (found == MazeHID::RESULT_GOAL) return;
		if (found == MazeHID::RESULT_WALL || found == MazeHID::RESULT_OUT) {
			facing = (facing + 1) % 4;
		} else {
			x += DX[facing];
			y += DY[facing];
			facing = (facing + 3) % 4;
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
