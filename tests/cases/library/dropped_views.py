"""Views that are dropped at once do not make each resize collect garbage, and live ones still forbid it."""
buffer, total = bytearray(range(256)) * 20, 0
while buffer:
    total += sum(bytes(memoryview(buffer)[:4]))
    del buffer[:4]
print(total)

refused = 0
for _ in range(8):
    view = memoryview(buffer)
    try:
        buffer.append(1)
    except BufferError:
        refused += 1
print(refused)
