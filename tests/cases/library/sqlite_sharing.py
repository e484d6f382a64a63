"""Dropped cursors hold no locks, and threads can share a connection."""
import sqlite3
import threading

reader, writer = sqlite3.connect("db"), sqlite3.connect("db", check_same_thread=False)
writer.executescript("pragma synchronous = off; create table t (x); insert into t values (1), (2), (3); create table u (x)")

print(reader.execute("select x from t").fetchone())
with writer:
    writer.execute("insert into t values (4)")

print(writer.execute("select x from t").fetchone())
writer.execute("drop table u")

live = reader.execute("select x from t")
writer.execute("pragma busy_timeout = 0")
try:
    with writer:
        writer.execute("insert into t values (100)")
except sqlite3.OperationalError as e:
    print(e)
print(live.fetchall())


def insert(n):
    for i in range(50):
        writer.execute(f"insert into t values (? + {n} - {n})", (i,))


writer.execute("begin")
threads = [threading.Thread(target=insert, args=(n,)) for n in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(writer.execute("select count(*), sum(x) from t").fetchall())
reader.close()
writer.close()
