package settings

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"reins/tools/browser"
)

func (s *Service) profiles() []string {
	names := []string{}
	entries, _ := os.ReadDir(s.Home.Path("profiles")) // it comes with the first profile
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// DeleteProfile deletes a kept profile with its logins, unless a task is using it.
func (s *Service) DeleteProfile(name string) error {
	if !slices.Contains(s.profiles(), name) {
		return fmt.Errorf("the profile %q: %w", name, fs.ErrNotExist)
	}
	folder := filepath.Join(s.Home.Path("profiles"), name)
	release, free := s.ClaimProfile(name)
	defer release()
	if !free || browser.HasOpen(folder) {
		return notNow("a task is using the profile %s, or keeps it open while it waits for an answer: end or delete that task first", name)
	}
	return os.RemoveAll(folder)
}
