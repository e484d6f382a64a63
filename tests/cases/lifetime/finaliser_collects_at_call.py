# A finaliser that collects may interrupt a function before its first instruction.
import gc

finalised = []


class Collector:
    def __del__(self):
        gc.collect()
        finalised.append(True)


def churn(depth):
    return churn(depth - 1) + churn(depth - 1) if depth else len(bytes(20000))


for turn in range(3):
    Collector()
    while len(finalised) <= turn:
        churn(8)
print(len(finalised), churn(14))
