package posix

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// The file actions of posix_spawn, and the modes of spawnv.
const (
	actionOpen, actionClose, actionDup2, actionCloseFrom = 0, 1, 2, 3

	modeWait, modeNoWait = 0, 1
)

//taipan:exec module
func addSpawnConstants(t *Thread, m *object.Module) error {
	oscall.AddConstants(t, m, []oscall.Constant{
		{"POSIX_SPAWN_OPEN", actionOpen}, {"POSIX_SPAWN_CLOSE", actionClose}, {"POSIX_SPAWN_DUP2", actionDup2},
		{"POSIX_SPAWN_CLOSEFROM", actionCloseFrom}, {"P_WAIT", modeWait}, {"P_NOWAIT", modeNoWait}, {"P_NOWAITO", modeNoWait},
	})
	return nil
}

// fileActions works out in the parent what a child's actions would leave it with.
type fileActions struct {
	table   descriptorTable
	changed map[int32]bool
	opened  []int
}

func (a *fileActions) apply(t *Thread, v Value) error {
	if v.Tuple() == nil || v.Tuple().Len() == 0 {
		return t.Raise(object.TypeError, "Each file_actions element must be a non-empty tuple")
	}
	items := v.Tuple().Items()
	kind, _ := items[0].Int64()
	if !items[0].IsInt() || kind < actionOpen || kind > actionCloseFrom {
		return t.Raise(object.TypeError, "Unknown file_actions identifier")
	}
	if size := [...]int{actionOpen: 5, actionClose: 2, actionDup2: 3, actionCloseFrom: 2}[kind]; len(items) != size {
		return t.Raise(object.TypeError, "this file_action tuple must have %d elements", size)
	}
	var numbers [5]int32
	var name string
	for i, item := range items {
		var err error
		if kind == actionOpen && i == 2 {
			name, err = oscall.ToName(t, item)
		} else {
			numbers[i], err = t.AsInt32(item)
		}
		if err != nil {
			return err
		}
	}
	target, source := numbers[1], closedFD
	if uint32(target) > maxDescriptor || uint32(numbers[2]) > maxDescriptor {
		return t.RaiseOS(unix.EBADF)
	}
	switch kind {
	case actionOpen:
		fd, err := oscall.Open(t, unix.AT_FDCWD, name, int(numbers[3]), uint32(numbers[4]))
		if err != nil {
			return t.RaiseOS(err, items[2])
		}
		a.opened, source = append(a.opened, fd), uintptr(fd)
	case actionDup2:
		if source, target = uintptr(target), numbers[2]; a.changed[numbers[1]] {
			source = a.table[source]
		}
	case actionCloseFrom:
		for fd := int(target); fd < len(a.table); fd++ {
			a.table[fd] = closedFD
		}
	}
	a.table.set(int(target), source)
	a.changed[target] = true
	return nil
}

// searchPath returns where a program with this name may be.
func searchPath(name string) (paths []string) {
	if strings.Contains(name, "/") {
		return []string{name}
	}
	for _, dir := range filepath.SplitList(cmp.Or(os.Getenv("PATH"), "/bin:/usr/bin")) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func startProgram(t *Thread, function string, path oscall.Path, arguments, variables, actions Value, process *syscall.SysProcAttr) (int, error) {
	argv, err := toArgv(t, function, arguments)
	if err != nil {
		return 0, err
	}
	environ, err := toEnvironment(t, function, variables)
	if err != nil {
		return 0, err
	}
	files := fileActions{table: inheritedDescriptors(false), changed: map[int32]bool{}}
	defer func() {
		for _, fd := range files.opened {
			unix.Close(fd)
		}
	}()
	if !actions.IsNone() {
		err = t.Each(actions, func(action Value) error { return files.apply(t, action) })
	}
	if err == nil {
		err = object.Hooks.Audit(t, "os.posix_spawn", path.Object, arguments, variables)
	}
	if err != nil {
		return 0, err
	}
	paths := []string{path.Name}
	if function == "posix_spawnp" || function == "spawnvp" {
		paths = searchPath(path.Name)
	}
	pid, err := spawn(t, paths, argv, &syscall.ProcAttr{Env: environ, Files: files.table, Sys: process}, -1)
	return pid, t.RaiseOS(err, path.Object)
}

// spawnedProgram is the path of posix_spawn or posix_spawnp, with which of the two it is.
type spawnedProgram struct {
	oscall.Path
	function string
}

func (p *spawnedProgram) Convert(t *Thread, v Value, param object.Param) error {
	p.function = param.Function()
	return p.Path.Convert(t, v, param)
}

// Start a program, and return its process's identifier. The form that ends in p searches PATH.
//
//taipan:def module.posix_spawn(path, argv, env, /, *, file_actions=(), setpgroup=None, resetids=False, setsid=False, setsigmask=(), setsigdef=(), scheduler=None)
//taipan:def module.posix_spawnp(path, argv, env, /, *, file_actions=(), setpgroup=None, resetids=False, setsid=False, setsigmask=(), setsigdef=(), scheduler=None)
func posixSpawn(t *Thread, program spawnedProgram, argv, variables, actions, group Value, resetIDs, newSession bool, mask, defaults, scheduler Value) (int, error) {
	for _, signals := range [...]Value{mask, defaults} {
		if given, err := t.ToTuple(signals); err != nil {
			return 0, err
		} else if given.Len() > 0 || scheduler != object.None {
			return 0, t.Raise(object.NotImplementedError, "%s: setsigmask, setsigdef and scheduler are unavailable on this platform", program.function)
		}
	}
	process := &syscall.SysProcAttr{Setsid: newSession, Setpgid: group != object.None}
	if process.Setpgid {
		id, err := t.AsInt32(group)
		if process.Pgid = int(id); err != nil {
			return 0, err
		}
	}
	if resetIDs {
		process.Credential = &syscall.Credential{Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid()), NoSetGroups: true}
	}
	return startProgram(t, program.function, program.Path, argv, variables, actions, process)
}

// Start a program. With P_WAIT return its exit code, and with P_NOWAIT its process's identifier.
//
//taipan:def module.spawnv(mode, file, args, env=None, /)
//taipan:def module.spawnve(mode, file, args, env=None, /)
//taipan:def module.spawnvp(mode, file, args, env=None, /)
//taipan:def module.spawnvpe(mode, file, args, env=None, /)
func spawnv(t *Thread, mode int32, program spawnedProgram, argv, variables Value) (int, error) {
	const cannotRun = 127
	pid, err := startProgram(t, strings.TrimSuffix(program.function, "e"), program.Path, argv, variables, object.None, nil)
	switch {
	case mode == modeWait && object.IsError(err, object.OSError):
		return cannotRun, nil
	case mode != modeWait || err != nil:
		return pid, err
	}
	_, status, err := waitFor(t, int32(pid), 0, nil)
	if err != nil {
		return 0, err
	}
	return exitCode(t, int32(status))
}
