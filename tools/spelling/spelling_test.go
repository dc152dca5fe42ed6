package spelling

import "testing"

func TestAHintNamesTheNearestOrElseAll(t *testing.T) {
	for word, want := range map[string]string{"clcik": `did you mean "click"?`, "scrol": `did you mean "scroll"?`, "launch": "use click, scroll"} {
		if got := Hint(word, []string{"click", "scroll"}); got != want {
			t.Errorf("%s gives %s", word, got)
		}
	}
}

func TestWhichNamesResembleEachOther(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"firstName", "first_name"}: true, {"Prénom", "prenom"}: true, {"city", "cities"}: true, {"email", "work email"}: true, {"addrss", "address"}: true,
		{"id", "ip"}: false, {"name", "price"}: false, {"--", "--"}: false,
	} {
		if Resembles(pair[0], pair[1]) != want || Resembles(pair[1], pair[0]) != want {
			t.Errorf("for %q, want %t both ways", pair, want)
		}
	}
}
