#include <WebHID.h>

int dx[4] = {1, 0, -1, 0};
int dy[4] = {0, 1, 0, -1};

byte move(int x, int y) {
  byte in[16];
  WebHID.send(0x10, x, y);
  while (WebHID.recv(in) == 0);
  return in[1];
}

void setup() { WebHID.begin(); }

void loop() {
  byte in[16];
  if (!WebHID.recv(in) || in[0] != 1) return;
  int x = in[1], y = in[2], d = 0, r;
  while ((r = move(x + dx[d], y + dy[d])) != 2) {
    if (r == 1 || r == 4) d = (d + 3) % 4;
    else x += dx[d], y += dy[d], d = (d + 1) % 4;
  }
}
