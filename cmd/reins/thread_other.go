//go:build !darwin

package main

func onMainThread(run func()) { run() }
