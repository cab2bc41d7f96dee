// Crashes as soon as it has joined USB.
#include <WebHID.h>

void setup() { WebHID.begin(); }
void loop() { __builtin_trap(); }
