package sqlite

import (
	"container/list"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// database is the SQLite side of a connection. While it is unlocked it refers to nothing that could
// keep the connection alive.
type database struct {
	libc.TLS // first, so that a callback can find the rest

	mutex  sync.Mutex
	holder atomic.Pointer[Thread]
	depth  int
	user   *connection // while it is locked for one

	// Closing takes effect when the outermost lock is released, as SQLite may be running until then.
	closed     atomic.Bool
	handle     uintptr
	handleLock sync.Mutex // lets interrupt read handle without the main lock

	cache      map[string]*statement
	recent     list.List // of cached statements, the last used in front
	cacheSize  int
	lent       []*statement // in use by cursors
	sweepAbove int
	// staleStarts counts the statements that have started on an old snapshot since none was lent.
	staleStarts int
	blobs       map[uintptr]struct{}

	waiting   bool // in the busy handler, where the database must not be used
	waitStart time.Time
	collected bool  // during this wait
	pending   error // what a signal handler raised during the wait
}

// openDatabases lets a connection that finds a file locked look for abandoned cursors in the others.
var openDatabases struct {
	sync.Mutex
	set map[*database]*object.Interpreter
}

func newDatabase() *database { return &database{TLS: *libc.NewTLS()} }

func openDatabase(t *Thread, name string, flags int32, timeout int32, cacheSize int) (*database, error) {
	oscall.FlushWriters(t)
	d := newDatabase()
	path := d.cString(name)
	var code int32
	t.Blocking(func() {
		d.handle, _, code = d.withResults(func(handle, _ uintptr) int32 {
			return lib.Xsqlite3_open_v2(&d.TLS, path, handle, flags|lib.SQLITE_OPEN_READWRITE|lib.SQLITE_OPEN_CREATE|lib.SQLITE_OPEN_NOMUTEX, 0)
		})
	})
	d.free(path)
	if code != lib.SQLITE_OK {
		err := d.raise(t)
		lib.Xsqlite3_close_v2(&d.TLS, d.handle)
		d.Close()
		return nil, err
	}
	lib.Xsqlite3_busy_timeout(&d.TLS, d.handle, timeout)
	d.cache, d.cacheSize, d.blobs = map[string]*statement{}, cacheSize, map[uintptr]struct{}{}
	openDatabases.Lock()
	defer openDatabases.Unlock()
	if openDatabases.set == nil {
		openDatabases.set = map[*database]*object.Interpreter{}
	}
	openDatabases.set[d] = t.Interp
	return d, nil
}

func (d *database) lock(t *Thread, user *connection) {
	if d.holder.Load() != t {
		if !d.mutex.TryLock() {
			t.Blocking(d.mutex.Lock)
		}
		d.holder.Store(t)
		d.user = user
		if d.handle != 0 {
			// sqlite3_busy_handler would zero the timeout that PRAGMA busy_timeout reads and sets.
			d.state().FbusyHandler.FxBusyHandler = function(onBusy)
		}
	}
	d.depth++
}

func (d *database) unlock(t *Thread) {
	if d.depth == 1 && d.closed.Load() && d.handle != 0 {
		d.destroy(t)
	}
	if d.depth--; d.depth == 0 {
		d.user = nil
		d.holder.Store(nil)
		d.mutex.Unlock()
	}
}

func (d *database) destroy(t *Thread) {
	openDatabases.Lock()
	delete(openDatabases.set, d)
	openDatabases.Unlock()
	d.cacheSize = 0
	for len(d.lent) > 0 {
		d.takeBack(t, d.lent[0])
	}
	for _, s := range d.cache {
		d.discard(s)
	}
	d.handleLock.Lock()
	handle := d.handle
	d.handle = 0
	d.handleLock.Unlock()
	t.Blocking(func() {
		for blob := range d.blobs {
			lib.Xsqlite3_blob_close(&d.TLS, blob)
		}
		lib.Xsqlite3_close_v2(&d.TLS, handle)
	})
	d.Close()
}

// raise returns the exception for the last call, which failed.
func (d *database) raise(t *Thread) error {
	if err := d.pending; err != nil {
		d.pending = nil
		return err
	}
	return raiseCode(t, lib.Xsqlite3_extended_errcode(&d.TLS, d.handle), d.message())
}

func (d *database) message() string { return libc.GoString(lib.Xsqlite3_errmsg(&d.TLS, d.handle)) }

// check is raise unless code means success.
func (d *database) check(t *Thread, code int32) error {
	if code == lib.SQLITE_OK {
		return nil
	}
	return d.raise(t)
}

func (d *database) inTransaction() bool { return lib.Xsqlite3_get_autocommit(&d.TLS, d.handle) == 0 }

func (d *database) limit(category int32) int {
	return int(lib.Xsqlite3_limit(&d.TLS, d.handle, category, -1))
}

// run executes every statement of a script, and ignores their rows.
func (d *database) run(t *Thread, script string) error {
	text := d.cString(script)
	defer d.free(text)
	for rest := text; *at[byte](rest) != 0; {
		handle, tail, err := d.compile(t, rest)
		if err != nil {
			return err
		}
		if rest = tail; handle == 0 {
			continue
		}
		code := d.firstStep(t, handle)
		t.Blocking(func() {
			for code == lib.SQLITE_ROW {
				code = lib.Xsqlite3_step(&d.TLS, handle)
			}
			code = lib.Xsqlite3_finalize(&d.TLS, handle)
		})
		if code != lib.SQLITE_OK {
			return d.raise(t)
		}
	}
	return nil
}

// patience is how long a lock may be held before we suspect that its holder is garbage.
const patience = 20 * time.Millisecond

// onBusy waits for another connection to unlock the file, and returns zero to give up.
func onBusy(tls *libc.TLS, _ uintptr, tries int32) int32 {
	d := databaseOf(tls)
	if d.handle == 0 {
		return 0
	}
	if tries == 0 {
		d.waitStart, d.collected = time.Now(), false
	}
	t := d.holder.Load()
	timeout, waited := time.Duration(d.state().FbusyTimeout)*time.Millisecond, time.Since(d.waitStart)
	collect := !d.collected && waited >= min(patience, timeout)
	d.waiting = true
	t.Unblocked(func() {
		if collect {
			d.collected = true
			reclaimAbandoned(t, d.others(t))
		}
		d.pending = t.Poll()
	})
	d.waiting = false
	if d.pending != nil || !collect && waited >= timeout {
		return 0
	}
	time.Sleep(min(time.Millisecond<<min(tries, 5), timeout-waited))
	return 1
}

// others returns the interpreter's other open databases.
func (d *database) others(t *Thread) []*database {
	openDatabases.Lock()
	defer openDatabases.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(openDatabases.set)), func(other *database) bool {
		return other == d || openDatabases.set[other] != t.Interp
	})
}

// reclaimAbandoned does what reference counts would have done already: it closes the connections that
// the program has dropped, and resets the statements of the cursors that it has dropped.
func reclaimAbandoned(t *Thread, databases []*database) {
	if len(databases) == 0 {
		return
	}
	sweep := func() {
		for _, d := range databases {
			if d.holder.Load() == t {
				d.sweep(t)
			} else if d.mutex.TryLock() {
				d.holder.Store(t)
				d.depth++
				d.sweep(t)
				d.unlock(t)
			}
		}
	}
	sweep()
	if object.Hooks.Collect != nil {
		object.Hooks.Collect(t)
	} else {
		runtime.GC()
	}
	sweep()
}
