// Does what byte 0 of each report says. tests/usb/emulation/images.py has the same numbers.
#include <WebHID.h>

enum { ECHO = 1, COUNT, HANG, CRASH, PRINT };

uint8_t counted;

void setup() {
    Serial.begin(115200);
    WebHID.begin();
}

void loop() {
    uint8_t report[8];
    if (!WebHID.recv(report, sizeof report)) return;
    switch (report[0]) {
    case ECHO: WebHID.send(report, sizeof report); break;
    case COUNT: WebHID.send(COUNT, ++counted); break;
    case HANG:
        for (;;) delay(1000);
    case CRASH: __builtin_trap();
    case PRINT: Serial.print("こんにちは\n"); break;
    }
}
