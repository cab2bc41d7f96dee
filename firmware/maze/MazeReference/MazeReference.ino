// Always walks a shortest path, and asks about few cells to find it.
//
// Take every unseen cell to be open, and plan the shortest route on that hope. Then sense the
// route's unseen cells. A wall means planning again; a route with no wall is as short as the most
// hopeful one, so nothing can beat it.
#include "MazeHID.h"

enum Knowledge : uint8_t { UNSEEN, PASSAGE, WALL };

// A cell is one byte: the row in the high half, the column in the low half.
const uint8_t SIDE = 16;
const uint8_t UNREACHED = 0xFF;
const uint8_t DIRECTIONS = 4;

MazeHID maze;
uint8_t width, height, start, goal;
Knowledge known[SIDE * SIDE];
uint8_t movesToGoal[SIDE * SIDE];

uint8_t cellAt(uint8_t x, uint8_t y) { return y * SIDE + x; }
uint8_t column(uint8_t cell) { return cell % SIDE; }
uint8_t row(uint8_t cell) { return cell / SIDE; }

// The cell itself, where the neighbour would be off the map.
uint8_t neighbour(uint8_t cell, uint8_t direction) {
    switch (direction) {
    case 0: return column(cell) < SIDE - 1 ? cell + 1 : cell;
    case 1: return row(cell) < SIDE - 1 ? cell + SIDE : cell;
    case 2: return column(cell) > 0 ? cell - 1 : cell;
    default: return row(cell) > 0 ? cell - SIDE : cell;
    }
}

// In the page's mazes a cell with no odd coordinate is always open, one with two is always a wall,
// and the rest go either way. This only orders the search, so any other maze is solved as well.
uint8_t doubt(uint8_t cell) {
    return known[cell] == PASSAGE ? 0 : 1 + column(cell) % 2 + row(cell) % 2;
}

void forgetMaze() {
    for (uint16_t cell = 0; cell < SIDE * SIDE; cell++)
        known[cell] = column(cell) < width && row(cell) < height ? UNSEEN : WALL;
    known[start] = known[goal] = PASSAGE;
}

// Breadth first from the goal. False if even hope does not reach the start.
bool planRoute() {
    uint8_t queue[SIDE * SIDE];
    uint16_t head = 0, tail = 0;
    memset(movesToGoal, UNREACHED, sizeof movesToGoal);
    movesToGoal[goal] = 0;
    queue[tail++] = goal;
    while (head < tail && movesToGoal[start] == UNREACHED) {
        uint8_t cell = queue[head++];
        for (uint8_t direction = 0; direction < DIRECTIONS; direction++) {
            uint8_t next = neighbour(cell, direction);
            if (known[next] == WALL || movesToGoal[next] != UNREACHED) continue;
            movesToGoal[next] = movesToGoal[cell] + 1;
            queue[tail++] = next;
        }
    }
    return movesToGoal[start] != UNREACHED;
}

// Of the neighbours that are nearer the goal, the one most likely to be open.
uint8_t nextOnRoute(uint8_t cell) {
    uint8_t best = cell;
    for (uint8_t direction = 0; direction < DIRECTIONS; direction++) {
        uint8_t next = neighbour(cell, direction);
        if (movesToGoal[next] >= movesToGoal[cell]) continue;
        if (best == cell || doubt(next) < doubt(best)) best = next;
    }
    return best;
}

// Senses the route's cells of at least this doubt, up to the first wall.
bool routeIsClear(uint8_t leastDoubt) {
    for (uint8_t cell = start; cell != goal; cell = nextOnRoute(cell)) {
        if (doubt(cell) < leastDoubt) continue;
        bool open = maze.sense(column(cell), row(cell)) == MazeHID::RESULT_OPEN;
        known[cell] = open ? PASSAGE : WALL;
        if (!open) return false;
    }
    return true;
}

void solveMaze() {
    forgetMaze();
    // Cells that are nearly sure to be open are sensed last, when the route has passed the rest.
    do {
        if (!planRoute()) return;
    } while (!routeIsClear(2) || !routeIsClear(1));

    for (uint8_t cell = start; cell != goal;) {
        cell = nextOnRoute(cell);
        maze.moveTo(column(cell), row(cell));
    }
}

void setup() { maze.begin(); }

void loop() {
    if (!maze.available()) return;
    uint8_t report[16];
    maze.recv(report, sizeof report);
    switch (report[0]) {
    case MazeHID::CMD_MAZE_SIZE:
        width = report[1];
        height = report[2];
        break;
    case MazeHID::CMD_GOAL:
        goal = cellAt(report[1], report[2]);
        break;
    case MazeHID::CMD_START:
        start = cellAt(report[1], report[2]);
        solveMaze();
        maze.sendSolved();
        break;
    }
}
