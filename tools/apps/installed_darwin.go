package apps

import "reins/control/userpath"

func installed([]string) []App {
	return bundlesIn(userpath.Expand("~/Applications"), "/Applications", "/System/Applications",
		"/System/Library/CoreServices/Applications", "/System/Library/CoreServices/Finder.app")
}
