"""`minichlink -C linke` with `-w FILE flash -b` or `-r FILE flash SIZE`. It verifies nothing."""

import socket
import sys
from pathlib import Path

NO_PROGRAMMER = 224

tcp_port, port, _, _, action, file, *_ = sys.argv[1:]
order = f"write {Path(file).read_bytes().hex()}" if action == "-w" else "read"
with socket.create_connection(("127.0.0.1", int(tcp_port))) as connection:
    connection.sendall(f"{port} {order}\n".encode("ascii"))
    reply = connection.makefile("rb").read()
if not reply:
    print("Could not initialize any supported programmers", file=sys.stderr)
    sys.exit(NO_PROGRAMMER)
if action == "-r":
    Path(file).write_bytes(reply)
