package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheDashboardsTypesAreCurrent(t *testing.T) {
	want, err := generate(os.DirFS("../../.."), roots)
	if err != nil {
		t.Fatal(err)
	}
	if have, err := os.ReadFile("../api.d.ts"); err != nil || string(have) != want {
		t.Errorf("api.d.ts is out of date: run `go generate ./ui/web` (%v)", err)
	}
}

func TestTypesFollowTheirJSON(t *testing.T) {
	source := func(text string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "'", "`"))}
	}
	got, err := generate(fstest.MapFS{
		"a/a.go": source(`package a
			import ("time"; other "reins/x/b")
			type T struct {
				other.Base
				At time.Time 'json:"at,omitzero"'
				Next *T 'json:"next"'
				Data []byte
				Pair [2]int 'json:"a-pair"'
				Kinds map[string][]other.Kind 'json:"kinds"'
				Secret string 'json:"-"'
				hidden int
			}`),
		"x/b/b.go": source(`package b
			type Base struct { OK bool 'json:"ok"' }
			type Unused struct { OK bool 'json:"unused"' }
			type Kind string
			const (One Kind = "one"; Two Kind = "two")`),
	}, []string{"a"})
	want := `declare namespace a { type T = b.Base & { at?: string; next: a.T | null; Data: string; "a-pair": [number, number]; kinds: Record<string, b.Kind[]>; }; } ` +
		`declare namespace b { type Base = { ok: boolean; }; type Kind = "one" | "two"; }`
	if err != nil || !strings.HasSuffix(strings.Join(strings.Fields(got), " "), want) {
		t.Errorf("%v\n%s", err, got)
	}
}
