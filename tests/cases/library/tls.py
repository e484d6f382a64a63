"""Handshakes over buffers and sockets, and the certificates that a client must refuse."""
import os
import socket
import ssl
import threading

# A key that guards nothing, and a certificate that it signed for localhost.
IDENTITY = os.path.join(os.path.dirname(__file__), "localhost.pem")
server_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
server_context.load_cert_chain(IDENTITY)
server_context.set_alpn_protocols(["b", "a"])
server_context.sni_callback = lambda connection, name, context: print("asked for", name)
trusting = ssl.create_default_context(cafile=IDENTITY)
trusting.set_alpn_protocols(["a", "b"])


def connect(context, host):
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = context.wrap_bio(down, up, server_hostname=host)
    server = server_context.wrap_bio(up, down, server_side=True)
    for side in (client, server) * 3:
        try:
            side.do_handshake()
        except ssl.SSLWantReadError:
            pass
    return client, server, up


client, server, up = connect(trusting, "localhost")
print(client.version(), client.selected_alpn_protocol(), client.getpeercert()["subjectAltName"])
client.write(b"hello")
print(server.read(2), server.pending(), server.read())
client.write(b"tampered")
record = up.read()
up.write(record[:-1] + bytes([record[-1] ^ 1]))
try:
    server.read()
except ssl.SSLError as e:
    print(type(e).__name__)

for context, host in (trusting, "other.invalid"), (trusting, "127.0.0.2"), (ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), "localhost"):
    try:
        connect(context, host)
    except ssl.SSLCertVerificationError as e:
        print(e.verify_code, e.verify_message)


def serve(raw):
    with server_context.wrap_socket(raw, server_side=True) as secure:
        secure.sendall(bytes(500_000))
        secure.unwrap().sendall(b"plain")


near, far = socket.socketpair()
thread = threading.Thread(target=serve, args=(far,))
thread.start()
with trusting.wrap_socket(near, server_hostname="localhost") as secure:
    print(sum(map(len, iter(lambda: secure.recv(70_000), b""))), secure.unwrap().recv(10))
thread.join()
