#pragma once

#include <uiapusb.h>

class WebHIDClass {
public:
    void begin() { uiapusb_begin(); }

    // There is one slot each way: a report that was not collected in time is overwritten.
    bool busy() { return uiapwebhid_tx_busy(); }
    uint8_t available() { return uiapwebhid_available(); }

    // The length of the report, or 0 if there is none.
    uint8_t recv(uint8_t* report, uint8_t size = 16) { return uiapwebhid_recv(report, size); }

    void send(const uint8_t* report, uint8_t size = 8) {
        uiapwebhid_send(report, size);
        __HIL_STAY_IN_CALLER();
    }

    void send(uint8_t first, uint8_t second = 0, uint8_t third = 0, uint8_t fourth = 0,
              uint8_t fifth = 0, uint8_t sixth = 0, uint8_t seventh = 0, uint8_t eighth = 0) {
        const uint8_t report[] = {first, second, third, fourth, fifth, sixth, seventh, eighth};
        uiapwebhid_send(report, sizeof report);
    }
};

extern WebHIDClass WebHID;
