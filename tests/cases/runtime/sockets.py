import array
import os
import select
import socket

with socket.create_server(("127.0.0.1", 0)) as server:
    with socket.create_connection(server.getsockname(), timeout=30) as client:
        peer, address = server.accept()
        with peer:
            print(address == client.getsockname(), select.select([peer], [], [], 0))
            client.sendall(b"ping\n")
            print(peer.makefile().readline().strip())
            client.settimeout(0.01)
            try:
                client.recv(1)
            except TimeoutError as error:
                print(error)

left, right = socket.socketpair()
reader, writer = os.pipe()
left.sendmsg([b"a", b"b"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [writer]))])
data, fds, *_ = socket.recv_fds(right, 8, 1)
os.write(fds[0], data)
print(os.read(reader, 8))
print(socket.getaddrinfo("::1", 80, type=socket.SOCK_STREAM), socket.inet_aton("1.0x10.258"))
