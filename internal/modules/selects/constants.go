package selects

import (
	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/oscall"
)

var constants = []oscall.Constant{
	{"EPOLLERR", unix.EPOLLERR},
	{"EPOLLET", unix.EPOLLET},
	{"EPOLLHUP", unix.EPOLLHUP},
	{"EPOLLIN", unix.EPOLLIN},
	{"EPOLLMSG", unix.EPOLLMSG},
	{"EPOLLONESHOT", unix.EPOLLONESHOT},
	{"EPOLLOUT", unix.EPOLLOUT},
	{"EPOLLPRI", unix.EPOLLPRI},
	{"EPOLLRDBAND", unix.EPOLLRDBAND},
	{"EPOLLRDHUP", unix.EPOLLRDHUP},
	{"EPOLLRDNORM", unix.EPOLLRDNORM},
	{"EPOLLWAKEUP", unix.EPOLLWAKEUP},
	{"EPOLLWRBAND", unix.EPOLLWRBAND},
	{"EPOLLWRNORM", unix.EPOLLWRNORM},
	{"EPOLL_CLOEXEC", unix.EPOLL_CLOEXEC},
	{"PIPE_BUF", 4096},
	{"POLLERR", unix.POLLERR},
	{"POLLHUP", unix.POLLHUP},
	{"POLLIN", unix.POLLIN},
	{"POLLMSG", 1024},
	{"POLLNVAL", unix.POLLNVAL},
	{"POLLOUT", unix.POLLOUT},
	{"POLLPRI", unix.POLLPRI},
	{"POLLRDBAND", 128},
	{"POLLRDHUP", unix.POLLRDHUP},
	{"POLLRDNORM", 64},
	{"POLLWRBAND", 512},
	{"POLLWRNORM", 256},
}
