"""`uhubctl -l HUB -p PORT -a off|on -N`. Like the real one, it exits 0 if the hub does nothing."""

import _socket  # a third of the start-up time of `socket`, which counts in the guest
import sys

tcp_port, *arguments = sys.argv[1:]
arguments.remove("-N")
options = dict(zip(arguments[::2], arguments[1::2], strict=True))
hub = options["-l"]
port = f"{hub}{'.' if '-' in hub else '-'}{options['-p']}"

connection = _socket.socket()
connection.connect(("127.0.0.1", int(tcp_port)))
connection.sendall(f"{port} {options['-a']}\n".encode("ascii"))
if not connection.recv(2):
    sys.exit(f"No compatible devices detected at location {hub}!")
