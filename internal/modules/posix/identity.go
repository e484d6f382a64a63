package posix

import (
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/modules/accounts"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// Return the process's identifier.
//
//taipan:def module.getpid()
func getpid() int { return unix.Getpid() }

// Return the parent process's identifier.
//
//taipan:def module.getppid()
func getppid() int { return unix.Getppid() }

// Return the real user.
//
//taipan:def module.getuid()
func getuid() int { return unix.Getuid() }

// Return the effective user.
//
//taipan:def module.geteuid()
func geteuid() int { return unix.Geteuid() }

// Return the real group.
//
//taipan:def module.getgid()
func getgid() int { return unix.Getgid() }

// Return the effective group.
//
//taipan:def module.getegid()
func getegid() int { return unix.Getegid() }

// Return the process group.
//
//taipan:def module.getpgrp()
func getpgrp() int { return unix.Getpgrp() }

// Set the user.
//
//taipan:def module.setuid(uid, /)
func setuid(t *Thread, uid ID) error { return t.RaiseOS(syscall.Setuid(int(uid))) }

// Set the effective user.
//
//taipan:def module.seteuid(euid, /)
func seteuid(t *Thread, euid ID) error { return t.RaiseOS(syscall.Seteuid(int(euid))) }

// Set the group.
//
//taipan:def module.setgid(gid, /)
func setgid(t *Thread, gid ID) error { return t.RaiseOS(syscall.Setgid(int(gid))) }

// Set the effective group.
//
//taipan:def module.setegid(egid, /)
func setegid(t *Thread, egid ID) error { return t.RaiseOS(syscall.Setegid(int(egid))) }

// Set the real and effective users.
//
//taipan:def module.setreuid(ruid, euid, /)
func setreuid(t *Thread, ruid, euid ID) error {
	return t.RaiseOS(syscall.Setreuid(int(ruid), int(euid)))
}

// Set the real and effective groups.
//
//taipan:def module.setregid(rgid, egid, /)
func setregid(t *Thread, rgid, egid ID) error {
	return t.RaiseOS(syscall.Setregid(int(rgid), int(egid)))
}

// Set the real, effective and saved users.
//
//taipan:def module.setresuid(ruid, euid, suid, /)
func setresuid(t *Thread, ruid, euid, suid ID) error {
	return t.RaiseOS(syscall.Setresuid(int(ruid), int(euid), int(suid)))
}

// Set the real, effective and saved groups.
//
//taipan:def module.setresgid(rgid, egid, sgid, /)
func setresgid(t *Thread, rgid, egid, sgid ID) error {
	return t.RaiseOS(syscall.Setresgid(int(rgid), int(egid), int(sgid)))
}

// Return the real, effective and saved users.
//
//taipan:def module.getresuid()
func getresuid() *object.Tuple { return ints(unix.Getresuid()) }

// Return the real, effective and saved groups.
//
//taipan:def module.getresgid()
func getresgid() *object.Tuple { return ints(unix.Getresgid()) }

// List the supplementary groups.
//
//taipan:def module.getgroups()
func getgroups(t *Thread) (*object.List, error) {
	groups, err := unix.Getgroups()
	return object.NewList(t, ints(groups...).Items()...), t.RaiseOS(err)
}

func toGroups(t *Thread, v Value) (groups []int, err error) {
	if !v.IsSequence() {
		return nil, t.Raise(object.TypeError, "setgroups argument must be a sequence")
	}
	err = t.Each(v, func(item Value) error {
		group, err := ToID(t, item, "gid")
		groups = append(groups, int(group))
		return err
	})
	return groups, err
}

// Set the supplementary groups.
//
//taipan:def module.setgroups(groups, /)
func setgroups(t *Thread, v Value) error {
	groups, err := toGroups(t, v)
	if err != nil {
		return err
	}
	return t.RaiseOS(syscall.Setgroups(groups))
}

// List a user's groups, and one more.
//
//taipan:def module.getgrouplist(user, group, /)
func getgrouplist(t *Thread, user string, gid ID) *object.List {
	return object.NewList(t, ints(accounts.GroupsOf(user, int(gid))...).Items()...)
}

// Set the supplementary groups to a user's, and one more.
//
//taipan:def module.initgroups(username, gid, /)
func initgroups(t *Thread, user oscall.Name, gid ID) error {
	return t.RaiseOS(syscall.Setgroups(accounts.GroupsOf(string(user), int(gid))))
}

// Return the name of the user who logged in.
//
//taipan:def module.getlogin()
func getlogin(t *Thread) (Value, error) {
	id, _ := os.ReadFile("/proc/self/loginuid") // without it, nobody has
	if name, found := accounts.UserName(string(id)); found {
		return oscall.Decode(name), nil
	}
	return Value{}, t.RaiseOS(unix.ENXIO)
}

// Return a process's group.
//
//taipan:def module.getpgid(pid)
func getpgid(t *Thread, pid int32) (int, error) {
	group, err := unix.Getpgid(int(pid))
	return group, t.RaiseOS(err)
}

// Move a process to a group.
//
//taipan:def module.setpgid(pid, pgrp, /)
func setpgid(t *Thread, pid, group int32) error { return t.RaiseOS(unix.Setpgid(int(pid), int(group))) }

// Make this process the leader of a new group.
//
//taipan:def module.setpgrp()
func setpgrp(t *Thread) error { return setpgid(t, 0, 0) }

// Return a process's session.
//
//taipan:def module.getsid(pid, /)
func getsid(t *Thread, pid int32) (int, error) {
	session, err := unix.Getsid(int(pid))
	return session, t.RaiseOS(err)
}

// Make this process the leader of a new session.
//
//taipan:def module.setsid()
func setsid(t *Thread) error {
	_, err := unix.Setsid()
	return t.RaiseOS(err)
}

// forEachTask applies to a process what Linux applies to one thread. A Python thread moves among
// the kernel's, so for this process it covers them all.
func forEachTask(pid int, apply func(id int) error) error {
	if err := apply(pid); err != nil || pid != 0 && pid != os.Getpid() {
		return err
	}
	tasks, err := os.ReadDir("/proc/self/task")
	for _, task := range tasks {
		if id, err := strconv.Atoi(task.Name()); err == nil {
			_ = apply(id) // the thread may have ended
		}
	}
	return err
}

// Return the niceness of a process, a group or a user.
//
//taipan:def module.getpriority(which, who)
func getpriority(t *Thread, which, who int32) (int, error) {
	biased, err := unix.Getpriority(int(which), int(who))
	return 20 - biased, t.RaiseOS(err)
}

// Set the niceness of a process, a group or a user.
//
//taipan:def module.setpriority(which, who, priority)
func setpriority(t *Thread, which, who, niceness int32) error {
	set := func(id int) error { return unix.Setpriority(int(which), id, int(niceness)) }
	if which == unix.PRIO_PROCESS {
		return t.RaiseOS(forEachTask(int(who), set))
	}
	return t.RaiseOS(set(int(who)))
}

// Add to the process's niceness, and return the result.
//
//taipan:def module.nice(increment, /)
func nice(t *Thread, increment int32) (int, error) {
	niceness, err := getpriority(t, unix.PRIO_PROCESS, 0)
	if err == nil {
		err = setpriority(t, unix.PRIO_PROCESS, 0, int32(niceness)+min(max(increment, -40), 40))
	}
	if err != nil {
		return 0, err
	}
	return getpriority(t, unix.PRIO_PROCESS, 0)
}
