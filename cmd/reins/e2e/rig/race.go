//go:build race

package rig

// Raced says whether the race detector is on, under which all is several times slower.
const Raced = true
