// Never starts USB.
void setup() {}
void loop() { delay(1000); }
