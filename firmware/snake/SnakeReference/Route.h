// A path across the field that never visits a cell twice, and the edits that keep it so.
#pragma once

#include <stdint.h>
#include <string.h>

// y in the high four bits and x in the low four.
using Cell = uint8_t;

inline Cell cellAt(uint8_t x, uint8_t y) { return y << 4 | (x & 15); }
inline int8_t columnOf(Cell cell) { return cell & 15; }
inline int8_t rowOf(Cell cell) { return cell >> 4; }

class Route {
public:
    // What indexOf() gives for a cell that is not on the route.
    static constexpr uint8_t FREE = 254;
    static constexpr uint8_t ROCK = 255;
    static constexpr uint8_t MAX_LENGTH = FREE;

    static constexpr int NOWHERE = -1;

    void clearField() {
        memset(indexOf_, FREE, sizeof indexOf_);
        length_ = 0;
    }

    void addRock(Cell cell) { indexOf_[cell] = ROCK; }

    int length() const { return length_; }
    const Cell* cells() const { return cells_; }
    Cell operator[](int index) const { return cells_[index]; }
    Cell end() const { return cells_[length_ - 1]; }
    int indexOf(Cell cell) const { return indexOf_[cell]; }
    bool isFree(int cell) const { return cell != NOWHERE && indexOf_[cell] == FREE; }

    // The cell on one of the four sides, or NOWHERE at a rock or the edge.
    int beside(Cell cell, unsigned side) const {
        const int stride = side & 1 ? 16 : 1;
        const int coordinate = side & 1 ? rowOf(cell) : columnOf(cell);
        if (coordinate == (side & 2 ? 0 : 15)) return NOWHERE;
        const int next = side & 2 ? cell - stride : cell + stride;
        return indexOf_[next] == ROCK ? NOWHERE : next;
    }

    bool isDeadEnd(Cell cell) const {
        int openSides = 0;
        for (unsigned side = 0; side < 4; side++) openSides += beside(cell, side) != NOWHERE;
        return openSides == 1;
    }

    void append(Cell cell) { place(length_++, cell); }

    void truncate(int length) {
        while (length_ > length) indexOf_[cells_[--length_]] = FREE;
    }

    void reverseAfter(int index) {
        for (int low = index + 1, high = length_ - 1; low < high; low++, high--) {
            const Cell cell = cells_[low];
            place(low, cells_[high]);
            place(high, cell);
        }
    }

    void insertAfter(int index, Cell first, Cell second) {
        for (int from = length_ - 1; from > index; from--) place(from + 2, cells_[from]);
        place(index + 1, first);
        place(index + 2, second);
        length_ += 2;
    }

    void replace(int index, Cell cell) {
        indexOf_[cells_[index]] = FREE;
        place(index, cell);
    }

private:
    void place(int index, Cell cell) {
        cells_[index] = cell;
        indexOf_[cell] = index;
    }

    int length_;
    Cell cells_[MAX_LENGTH];
    uint8_t indexOf_[256];
};
