"""Cursors that are dropped unread neither hold back commits nor pin a snapshot."""
import sqlite3

first, second = sqlite3.connect("db", autocommit=True), sqlite3.connect("db", autocommit=True)
first.execute("pragma synchronous = off")
first.execute("pragma journal_mode = wal")
first.execute("create table t (x)")
first.execute("insert into t values (1), (2) returning x")
print(second.execute("select count(*) from t").fetchall())
print(first.execute("insert into t values (3), (4) returning x").fetchall())

for _ in range(3):
    second.execute("select x from t").fetchone()
    first.execute("insert into t values (5)")
    print(second.execute("select count(*) from t").fetchall())
first.close()
second.close()
