package hitl

import (
	"fmt"
	"regexp"
)

// Profile is always narrowed to the name of a kept profile: the settings and
// logins of the applications on a private desktop.
const Profile Scope = "profile"

// A profile's name becomes the name of its folder.
var profileName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,59}$`)

// ProfileScope returns the scope that allows the kept profile of that name.
func ProfileScope(name string) (Scope, error) {
	if !profileName.MatchString(name) {
		return "", fmt.Errorf("%q cannot name a profile: use up to 60 letters, digits, dots, dashes and underscores, and begin with a letter or a digit", name)
	}
	return Profile.Narrowed(name), nil
}
