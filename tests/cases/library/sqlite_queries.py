"""Queries, callbacks, blobs and backups."""
import sqlite3

db = sqlite3.connect(":memory:")
db.row_factory = sqlite3.Row
db.execute("create table t (id integer primary key, name text unique, score real, data blob)")
cursor = db.executemany("insert into t values (?, ?, ?, ?)", ((i, f"né{i}", i / 2, bytes(4)) for i in range(5)))
print(cursor.rowcount, db.in_transaction)
db.commit()
row = db.execute("select * from t where id = :id", {"id": 3}).fetchone()
print(row.keys(), tuple(row), row["NAME"], row[-2])


class Sum:
    total = 0

    def step(self, n):
        self.total += n

    def inverse(self, n):
        self.total -= n

    def value(self):
        return self.total

    finalize = value


db.row_factory = None
db.create_function("nested", 1, lambda n: db.execute("select ? * 2", (n,)).fetchone()[0])
db.create_function("broken", 0, lambda: 1 / 0)
db.create_window_function("add_up", 1, Sum)
db.create_collation("backwards", lambda a, b: (a < b) - (a > b))
print(db.execute("select nested(id), add_up(id) over (order by id rows 1 preceding) from t order by name collate backwards").fetchall())
for sql in "select broken()", "insert into t (name) values ('né1')", "select 1; select 2", "selec":
    try:
        db.execute(sql)
    except sqlite3.Error as e:
        print(type(e).__name__, e, getattr(e, "sqlite_errorname", None))
db.rollback()

with db.blobopen("t", "data", 1) as blob:
    blob.write(b"ab")
    blob[3] = 33
    print(blob[:], blob[::2], blob.tell())
copy = sqlite3.connect(":memory:")
db.backup(copy)
copy.deserialize(copy.serialize())
print(copy.execute("select count(*), max(data) from t").fetchall())
copy.close()
db.close()
try:
    cursor.fetchone()
except sqlite3.ProgrammingError as e:
    print(e)
