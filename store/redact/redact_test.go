package redact

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

const privateKey = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\nMzEfYyjiWA4R4/M2bS1GB4t7NXp98C3SC6dVMvDuictGeurT8jNbvJZHtCSuYEvu\n-----END KEY-----"

func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

func TestASecretIsFoundHoweverItIsEscaped(t *testing.T) {
	escapes := map[string]func(string) string{
		"as it is": func(text string) string { return text }, "query": url.QueryEscape, "path": url.PathEscape, "JSON": inJSON, "page": html.EscapeString,
		"Go":            func(text string) string { return strings.Trim(strconv.QuoteToASCII(text), `"`) },
		"JSON in JSON":  func(text string) string { return inJSON(inJSON(text)) },
		"JSON in a URL": func(text string) string { return url.QueryEscape(inJSON(text)) },
	}
	for _, secret := range []string{"Ab+c/d==", `k&<y>"1\n%41x`, "two words, Grüße 😀", privateKey} {
		for name, escape := range escapes {
			if got := New(secret).Text("100% <" + escape(secret) + "> a\\b"); got != "100% <[secret]> a\\b" {
				t.Errorf("%.20q, %s: %q", secret, name, got)
			}
		}
	}
	if got := New("a/😀").Text(`"a\/\ud83d\ude00"`); got != `"[secret]"` {
		t.Errorf("as PHP writes JSON: %q", got)
	}
}

func TestWhatACutLeavesOfASecretIsMasked(t *testing.T) {
	r := New(privateKey, "correct-horse-battery")
	for text, want := range map[string]string{
		"key: " + privateKey[:70]:                                           "key: [secret]",
		"3:" + strings.Split(privateKey, "\n")[2] + ".":                     "3:[secret].",
		"Log in with corre…":                                                "Log in with [secret]…",
		"a correct-h\n[Cut: 9 of 99 bytes are left out here.]\nse-battery.": "a [secret]\n[Cut: 9 of 99 bytes are left out here.]\n[secret].",
		"that is correct, and a battery":                                    "that is correct, and a battery",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
	if got := r.Excerpt("rse-battery and correct-ho"); got != "[secret] and [secret]" {
		t.Errorf("an excerpt became %q", got)
	}
}

func TestMaskingTwiceChangesNothingMore(t *testing.T) {
	r := New("secret", "e").Child("t]x")
	once := r.Text("a secret, one")
	if twice := r.Text(once); once != "a [secret], on[secret]" || twice != once {
		t.Errorf("%q, and then %q", once, twice)
	}
}

func TestAChildKnowsItsParentsSecretsAndKeepsItsOwn(t *testing.T) {
	parent := New()
	child := parent.Child("own")
	parent.Add("later")
	if got := child.Text("own later") + ", " + parent.Text("own later"); got != "[secret] [secret], own [secret]" {
		t.Error(got)
	}
}

func TestJSONIsMaskedAsDecodedValues(t *testing.T) {
	const data = `{"run":1,"env":{"id":"a\u0026run"},"image":"data:image/png;base64,run","list":["\nun"]}`
	const want = `{"run":1,"env":{"id":"[secret]"},"image":"data:image/png;base64,run","list":["\nun"]}`
	if got := string(JSON([]byte(data), New("run", "a&run", "nun").Text)); got != want {
		t.Error(got)
	}
}

func TestAStreamShowsWhatTheWholeTextWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := New("two words", "two words more").Child(privateKey)
	text := "one two three: two words more\n" + privateKey + "\ntwo words, two"
	for range 300 {
		stream := r.Stream()
		var shown strings.Builder
		for rest := text; rest != ""; {
			length := min(len(rest), 1+random.IntN(50))
			shown.WriteString(stream.Write(rest[:length]))
			rest = rest[length:]
		}
		if got := shown.String() + stream.Close(); got != "one two three: [secret]\n[secret]\n[secret], two" {
			t.Fatalf("%q", got)
		}
	}
	if got := r.Stream().Write("Nothing like it."); got != "Nothing like it." {
		t.Errorf("ordinary text is held back: %q", got)
	}
}

func BenchmarkText(b *testing.B) {
	text := strings.Repeat("Row 17 of the table, with a password-like word and 100% \"quoted\\n\" text. ", 400)
	for _, count := range []int{1, 15_000} {
		r := New()
		for n := range count {
			r.Add(fmt.Sprintf("password-%06d", n))
		}
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r.Text(text)
			}
		})
	}
}
