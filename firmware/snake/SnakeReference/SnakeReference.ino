// Plans the whole level before its first step. If that takes too long it sets off along the best
// route so far, and goes on planning between ticks.
#include "Planner.h"
#include "SnakeHID.h"

// The budgets are 2,000 ms and 100 ms. The rest is left for USB and for a slower chip.
constexpr uint32_t FIRST_THINK_MS = 1500;
constexpr uint32_t TICK_THINK_MS = 10;

SnakeHID snake;
Planner planner;
uint8_t rockCount;

// The page does not send the target, but it follows from the number of rocks.
int targetSteps() { return 160 + rockCount / 3; }

// Reading the clock or the USB slot costs about as much as a change to the draft.
void thinkBriefly() {
    for (int changes = 0; changes < 32 && !planner.isWinning(); changes++) planner.think();
}

void thinkFor(uint32_t limitMs) {
    const uint32_t began = millis();
    while (!planner.isWinning() && millis() - began < limitMs) thinkBriefly();
}

void answer(Cell head) {
    if (!planner.hasNextStep()) thinkFor(TICK_THINK_MS);
    if (planner.hasNextStep()) {
        const Cell next = planner.playNextStep();
        snake.sendDir(columnOf(next) - columnOf(head), rowOf(next) - rowOf(head));
    } else {
        snake.sendDir(1, 0);  // trapped, but the page is owed an answer
    }
}

void setup() {
    planner.clearField();
    snake.begin();
}

void loop() {
    if (!snake.available()) {
        if (planner.hasNextStep()) thinkBriefly();
        return;
    }
    uint8_t report[3];
    snake.recv(report, sizeof report);
    const Cell cell = cellAt(report[1], report[2]);
    switch (report[0]) {
    case SnakeHID::CMD_RESET:
        planner.clearField();
        rockCount = 0;
        break;
    case SnakeHID::CMD_ROCK:
        planner.addRock(cell);
        rockCount++;
        break;
    case SnakeHID::CMD_START:
        planner.start(cell, targetSteps());
        thinkFor(FIRST_THINK_MS);
        answer(cell);
        break;
    case SnakeHID::CMD_TICK:
        if (!planner.hasStarted()) break;  // the board was restarted in the middle of a game
        planner.arriveAt(cell);
        answer(cell);
        break;
    }
}
