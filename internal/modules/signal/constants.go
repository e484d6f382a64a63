package signal

import (
	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/oscall"
)

var constants = []oscall.Constant{
	{"ITIMER_PROF", unix.ITIMER_PROF},
	{"ITIMER_REAL", unix.ITIMER_REAL},
	{"ITIMER_VIRTUAL", unix.ITIMER_VIRTUAL},
	{"SIGABRT", int64(unix.SIGABRT)},
	{"SIGALRM", int64(unix.SIGALRM)},
	{"SIGBUS", int64(unix.SIGBUS)},
	{"SIGCHLD", int64(unix.SIGCHLD)},
	{"SIGCLD", int64(unix.SIGCLD)},
	{"SIGCONT", int64(unix.SIGCONT)},
	{"SIGFPE", int64(unix.SIGFPE)},
	{"SIGHUP", int64(unix.SIGHUP)},
	{"SIGILL", int64(unix.SIGILL)},
	{"SIGINT", int64(unix.SIGINT)},
	{"SIGIO", int64(unix.SIGIO)},
	{"SIGIOT", int64(unix.SIGIOT)},
	{"SIGKILL", int64(unix.SIGKILL)},
	{"SIGPIPE", int64(unix.SIGPIPE)},
	{"SIGPOLL", int64(unix.SIGPOLL)},
	{"SIGPROF", int64(unix.SIGPROF)},
	{"SIGPWR", int64(unix.SIGPWR)},
	{"SIGQUIT", int64(unix.SIGQUIT)},
	{"SIGRTMAX", 64},
	{"SIGRTMIN", 34},
	{"SIGSEGV", int64(unix.SIGSEGV)},
	{"SIGSTKFLT", int64(unix.SIGSTKFLT)},
	{"SIGSTOP", int64(unix.SIGSTOP)},
	{"SIGSYS", int64(unix.SIGSYS)},
	{"SIGTERM", int64(unix.SIGTERM)},
	{"SIGTRAP", int64(unix.SIGTRAP)},
	{"SIGTSTP", int64(unix.SIGTSTP)},
	{"SIGTTIN", int64(unix.SIGTTIN)},
	{"SIGTTOU", int64(unix.SIGTTOU)},
	{"SIGURG", int64(unix.SIGURG)},
	{"SIGUSR1", int64(unix.SIGUSR1)},
	{"SIGUSR2", int64(unix.SIGUSR2)},
	{"SIGVTALRM", int64(unix.SIGVTALRM)},
	{"SIGWINCH", int64(unix.SIGWINCH)},
	{"SIGXCPU", int64(unix.SIGXCPU)},
	{"SIGXFSZ", int64(unix.SIGXFSZ)},
	{"SIG_BLOCK", unix.SIG_BLOCK},
	{"SIG_DFL", 0},
	{"SIG_IGN", 1},
	{"SIG_SETMASK", unix.SIG_SETMASK},
	{"SIG_UNBLOCK", unix.SIG_UNBLOCK},
}
