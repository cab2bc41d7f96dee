// Looks for a route of a given length by changing a draft at random, a little at a time.
//
// All the rocks are known before the first step, so the whole game can be planned. The plan is the
// longest draft so far. Steps that have been played are never changed.
#pragma once

#include "Route.h"

class Planner {
public:
    void clearField() {
        draft_.clearField();
        goal_ = played_ = planLength_ = 0;
    }

    void addRock(Cell cell) { draft_.addRock(cell); }

    void start(Cell head, int steps) {
        random_ = 0x9E3779B9;
        played_ = 0;
        goal_ = steps + 1;
        replanFrom(head);
    }

    // The head is where the page says, which after a lost answer is not where we sent it.
    void arriveAt(Cell head) {
        if (head != plan_[played_ - 1]) {
            played_--;
            replanFrom(head);
        }
        if (played_ >= goal_) goal_ = played_ + 1;  // a drawn field may ask for more than the page
    }

    bool hasStarted() const { return played_ > 0; }
    bool isWinning() const { return planLength_ >= goal_; }
    bool hasNextStep() const { return planLength_ > played_; }

    Cell playNextStep() {
        const Cell next = plan_[played_];
        if (draft_.length() == played_ || draft_[played_] != next) {
            draft_.truncate(played_);
            for (int index = played_; index < planLength_; index++) draft_.append(plan_[index]);
        }
        played_++;
        return next;
    }

    // One small change to the draft: a few hundred instructions.
    void think() {
        const uint32_t bits = nextRandom();
        if (draft_.length() + MOST_GROWTH <= Route::MAX_LENGTH) {
            moveEnd(bits & 3, (bits >> 2 & 3) == 0);
            bend(bits >> 8 & 255, bits >> 4 & 3);
        }
        if (draft_.length() > planLength_) keepDraft();
        if (draft_.length() > attemptBest_) {
            attemptBest_ = draft_.length();
            patience_ = PATIENCE;
        } else if (--patience_ == 0) {
            startOver();
        }
    }

private:
    static constexpr int MOST_GROWTH = 3;
    static constexpr int PATIENCE = 8000;

    // The end takes a free cell, or joins the draft beside it: walking the stretch after the joint
    // backwards covers the same cells and ends somewhere new. Backing up gets it out of pockets.
    void moveEnd(unsigned side, bool mayBackUp) {
        const int next = draft_.beside(draft_.end(), side);
        if (next == Route::NOWHERE) return;
        const int joint = draft_.indexOf(next);
        if (joint == Route::FREE) {
            draft_.append(next);
        } else if (joint < played_ - 1) {
            return;
        } else if (joint < draft_.length() - 2) {
            draft_.reverseAfter(joint);
        } else if (mayBackUp || draft_.isDeadEnd(draft_.end())) {
            draft_.truncate(draft_.length() - 1);
        }
    }

    // Pushes the step from `index` to one side. Over two free cells that is a detour, which gains
    // both. At a corner it takes the other way round, which frees a cell for a later detour.
    void bend(int index, unsigned side) {
        if (index < played_ - 1 || index >= draft_.length() - 1) return;
        const int first = draft_.beside(draft_[index], side);
        if (!draft_.isFree(first)) return;
        const int second = draft_.beside(draft_[index + 1], side);
        if (draft_.isFree(second)) {
            draft_.insertAfter(index, first, second);
        } else if (index + 2 < draft_.length() && second == draft_[index + 2]) {
            draft_.replace(index + 1, first);
        }
    }

    // A draft that has stopped growing has shut itself in, so cut it somewhere and grow it again.
    void startOver() {
        int cut = nextRandom() & 255;
        while (cut > draft_.length() - played_) cut -= draft_.length() - played_ + 1;
        draft_.truncate(played_ + cut);
        attemptBest_ = 0;
    }

    void replanFrom(Cell head) {
        draft_.truncate(played_++);
        draft_.append(head);
        keepDraft();
        attemptBest_ = 0;
    }

    void keepDraft() {
        planLength_ = draft_.length();
        memcpy(plan_, draft_.cells(), planLength_);
    }

    // xorshift32, because this chip cannot multiply.
    uint32_t nextRandom() {
        random_ ^= random_ << 13;
        random_ ^= random_ >> 17;
        random_ ^= random_ << 5;
        return random_;
    }

    uint32_t random_;
    // Lengths count cells, the start included.
    int goal_;
    int played_;
    int planLength_;
    int attemptBest_;
    int patience_;
    Route draft_;
    Cell plan_[Route::MAX_LENGTH];
};
