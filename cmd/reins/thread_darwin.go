package main

import "reins/tools/desktop/darwin"

// onMainThread leaves that thread to the ring and the tray.
func onMainThread(run func()) {
	go run()
	darwin.RunMain()
}
