package hitl

import (
	"fmt"
	"regexp"
	"unicode/utf8"
)

// Profile is always narrowed to the name of a kept profile: the settings and
// logins of the applications on a private desktop.
const Profile Scope = "profile"

// A profile's name becomes the name of its folder. Its length is not in the pattern, where it would cost every command 2 MB at its start.
var profileName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)

const maxProfileName = 60

// ProfileScope returns the scope that allows the kept profile of that name.
func ProfileScope(name string) (Scope, error) {
	if !profileName.MatchString(name) || utf8.RuneCountInString(name) > maxProfileName {
		return "", fmt.Errorf("%q cannot name a profile: use up to %d letters, digits, dots, dashes and underscores, and begin with a letter or a digit", name, maxProfileName)
	}
	return Profile.Narrowed(name), nil
}
