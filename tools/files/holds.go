package files

import "reins/tools"

// Unmet looks at the file once, and says how it stands if the condition does not hold.
func (c Content) Unmet(env *tools.Env) error {
	_, err := Target{Path: c.File}.use(env, func(path string) (string, error) { return "", c.compare(path) })
	return err
}
