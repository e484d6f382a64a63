//go:build !linux

package object

func fenceAllThreads() { fenceByStoppingTheWorld() }
